package dev.halfkey.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.cli.testing.Cli;
import dev.halfkey.testing.Programs;
import dev.halfkey.testing.Vectors;
import java.io.ByteArrayInputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.x9.ECNamedCurveTable;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.crypto.params.ECPrivateKeyParameters;
import org.bouncycastle.crypto.signers.ECDSASigner;
import org.bouncycastle.crypto.signers.StandardDSAEncoding;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that need no home and no server. */
class OfflineTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final Pattern OFFERED = Pattern.compile("\\[(P-256|P-384|P-521),(SHA-256|SHA-384|SHA-512)]");

    @TempDir
    Path folder;

    private Cli cli;

    @BeforeEach
    void start() {
        cli = Cli.fresh(folder).with("HALFKEY_PASSPHRASE", "");
    }

    @AfterEach
    void madeNoHome() {
        assertFalse(Files.exists(cli.home()));
    }

    @Test
    void verify_everyNistCase_agrees() throws Exception {
        Matcher section = OFFERED.matcher("");
        Map<String, String> fields = new HashMap<>();
        int cases = 0;
        for (String line : Files.readAllLines(Vectors.file("nist-ecdsa-sigver.rsp"))) {
            String[] field = line.strip().split(" = ");
            if (line.startsWith("[")) {
                section = OFFERED.matcher(line.strip());
            } else if (field.length == 2 && section.matches()) {
                fields.put(field[0], field[1]);
                if (field[0].equals("Result")) {
                    int expected = field[1].startsWith("P") ? 0 : 1;
                    assertEquals(expected, verify(section.group(1), section.group(2), fields), fields::toString);
                    cases++;
                }
            }
        }
        assertEquals(3 * 3 * 15, cases);
    }

    @ParameterizedTest
    @ValueSource(strings = {"P-256", "secp256k1"})
    void verify_compressedPointsOfEitherCurve_needNoCurve(String name) throws Exception {
        X9ECParameters curve = ECNamedCurveTable.getByName(name);
        String digest = "ab".repeat(32);
        int onBoth = 0;
        for (int i = 1; i <= 8; i++) {
            BigInteger secret = BigInteger.valueOf(i);
            ECDSASigner signer = new ECDSASigner();
            signer.init(true, new ECPrivateKeyParameters(secret, new ECDomainParameters(curve)));
            BigInteger[] pair = signer.generateSignature(HEX.parseHex(digest));
            Files.write(folder.resolve("sig"), StandardDSAEncoding.INSTANCE.encode(curve.getN(), pair[0], pair[1]));
            String point = HEX.formatHex(curve.getG().multiply(secret).getEncoded(true));

            Cli.Result result = cli.run("verify --pubkey - --signature ./sig --digest " + digest, point);

            assertEquals("Verified OK", result.ok());
            onBoth += result.errors().contains("is on " + name) ? 1 : 0;
            cli.run("verify --pubkey - --signature ./sig --digest " + "cd".repeat(32), point)
                    .failed(1);
        }
        assertTrue(onBoth > 0);
    }

    @Test
    void verify_whatOpenSslSigned_passesUnderItsCertificate() throws Exception {
        cli.write("message", "hello");
        for (String line : List.of(
                "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-384 -nodes -subj /CN=test -keyout key -out cert",
                "dgst -sha256 -sign key -hex -out sig message")) {
            Programs.run(folder, "openssl " + line).succeeded();
        }

        cli.run("verify ./message --pubkey ./cert --signature ./sig --hash sha256")
                .ok();
        cli.run("verify ./message --pubkey ./cert --signature ./sig").failed(1, "hash");
        cli.run("verify ./message --pubkey ./key --signature ./sig").failed(2, "a private key");
    }

    @Test
    void help_everyCommand_hasAnExampleAndIsInTheManual() throws Exception {
        String help = cli.run("--help").ok();
        String manual = String.join("", ManualTest.pages().values());
        String completion = cli.run("completion").ok();
        List<String> commands = help.substring(help.indexOf("Make keys:"), help.indexOf("Example:"))
                .lines()
                .filter(line -> line.matches("  \\S.*") && !line.startsWith("  help "))
                .map(line -> line.strip().split(" ")[0])
                .toList();

        assertEquals(Commands.names(), commands);
        assertTrue(commands.containsAll(List.of("enroll", "sign", "completion")));
        for (String command : commands) {
            String usage = cli.run(command + " --help").ok();
            assertTrue(usage.substring(usage.indexOf("Example")).contains("halfkey " + command), usage);
            assertEquals(usage, cli.run("help " + command).ok());
            assertTrue(manual.contains("halfkey " + command), command);
            assertTrue(completion.contains(command));
        }
        assertEquals(2, cli.run("").status());
        cli.run("help frobnicate").failed(2, "frobnicate");
    }

    @Test
    void commands_withoutAHome_sayWhatToDo() {
        cli.run("keygen release").failed(2, "halfkey enroll");
        cli.run("list").failed(2, "no home", "HALFKEY_HOME");
    }

    private int verify(String curve, String hash, Map<String, String> fields) throws Exception {
        byte[] point = ECNamedCurveTable.getByName(curve)
                .getCurve()
                .createPoint(new BigInteger(fields.get("Qx"), 16), new BigInteger(fields.get("Qy"), 16))
                .getEncoded(false);
        cli.write("key", HEX.formatHex(point));
        ASN1Integer[] pair = {
            new ASN1Integer(new BigInteger(fields.get("R"), 16)), new ASN1Integer(new BigInteger(fields.get("S"), 16))
        };
        Files.write(folder.resolve("sig"), new DERSequence(pair).getEncoded());
        return cli.run(
                        "verify - --pubkey ./key --signature ./sig --hash " + hash,
                        new ByteArrayInputStream(HEX.parseHex(fields.get("Msg"))))
                .status();
    }
}
