package dev.halfkey.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.cli.testing.Cli;
import dev.halfkey.testing.Independent;
import dev.halfkey.testing.Programs;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SignTest extends WithServer {
    @ParameterizedTest
    @CsvSource({"prime256v1,sha256", "nistp384,sha384", "secp521r1,sha512", "secp256k1,sha256"})
    void sign_eachCurve_verifiesHereAndInOpenSsl(String name, String hash) throws Exception {
        Curve curve = Curve.forName(name);
        cli.run("keygen " + name + " --curve " + name).ok();
        cli.run("pubkey " + name + " --out ./key.pem").ok();

        assertEquals("", cli.run("sign " + name + " ./message --out ./der").ok());
        Cli.Result recoverable = cli.run("sign " + name + " - --format recoverable", TEXT);

        byte[] digest = curve.defaultHash().newDigest().digest(MESSAGE);
        assertRecoverable(curve, cli.publicKey(name, true), digest, recoverable.decoded());
        Files.write(folder.resolve("text"), recoverable.bytes());
        for (String signature : List.of("./der", "./text")) {
            String verify = "verify - --pubkey ./key.pem --signature " + signature;
            assertEquals("Verified OK", cli.run(verify, TEXT).ok());
            cli.run(verify, TEXT.replace("\r", "")).failed(1, "does not verify");
        }
        Programs.run(folder, "openssl dgst -" + hash + " -verify key.pem -signature der message")
                .succeeded();
    }

    @Test
    void sign_ed25519_isRawAndRefusesWhatOnlyEcdsaHas() throws Exception {
        cli.run("keygen ed --curve Ed25519").ok();
        cli.run("pubkey ed --format hex --out ./ed.hex").ok();

        cli.run("sign ed ./message --out ./ed.sig").ok();

        assertTrue(Independent.jdkVerifies("Ed25519", cli.publicKey("ed", false), MESSAGE, cli.read("ed.sig")));
        cli.run("verify ./message --pubkey ./ed.hex --signature ./ed.sig").ok();
        cli.run("sign ed --digest " + "ab".repeat(32)).failed(2, "whole messages");
        cli.run("sign ed ./message --format recoverable").failed(2, "recovery id");
        cli.run("sign ed ./message --hash sha256").failed(2, "own hash");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "00f163ee51bcaeff9cdff5e0e3c1a646abd19885fffbab0b3b4236e0cf95c9f5",
                "0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF"
            })
    void sign_digestWithLeadingZeroOrAboveTheOrder_isSignedAsItIs(String hex) throws Exception {
        byte[] signature =
                cli.run("sign release --format recoverable --digest " + hex).decoded();

        byte[] digest = HexFormat.of().parseHex(hex.replace("0x", ""));
        assertRecoverable(Curve.P256, cli.publicKey("release", true), digest, signature);
    }

    @Test
    void sign_longerHashThatStartsWithZero_isTruncatedByPosition() throws Exception {
        String text = "1544168309783";

        byte[] signature = cli.run("sign release - --hash sha384", text).decoded();

        assertEquals(0, Hash.SHA384.newDigest().digest(text.getBytes(UTF_8))[0]);
        assertTrue(Independent.jdkVerifies(
                "SHA384withECDSA", cli.publicKey("release", true), text.getBytes(UTF_8), signature));
    }

    @Test
    void sign_manyFiles_signsEachAndWarmsUp() throws Exception {
        PublicKey key = cli.publicKey("release", true);
        Path many = Files.createDirectory(folder.resolve("many"));
        List<String> names = List.of("a", "b\"\\\t", "@c");
        for (String name : names) {
            Files.writeString(many.resolve(name), name);
        }
        String files = " ./many/" + String.join(" ./many/", names);

        List<String> json = cli.run("sign release --suffix .sig --json" + files)
                .ok()
                .lines()
                .toList();
        List<String> plain =
                cli.run("sign release --format raw" + files).ok().lines().toList();

        for (int i = 0; i < names.size(); i++) {
            byte[] message = names.get(i).getBytes(UTF_8);
            byte[] der = cli.read("many/" + names.get(i) + ".sig");
            byte[] raw = Base64.getDecoder().decode(plain.get(i).split(" ")[0]);
            assertTrue(Independent.jdkVerifies("SHA256withECDSA", key, message, der));
            assertTrue(Independent.jdkVerifies("SHA256withECDSAinP1363Format", key, message, raw));
            assertTrue(json.get(i).contains(Base64.getEncoder().encodeToString(der)));
        }
        assertTrue(plain.get(2).endsWith("  " + many.resolve("@c")));
        assertTrue(json.get(1).contains("b\\\"\\\\\\u0009\",\"signature\""), json.get(1));
        assertTrue(
                json.get(1).matches(".*\"bytesSent\":\\d+,\"bytesReceived\":\\d+,\"roundTrips\":1,\"millis\":\\d+}"));
        try (Stream<Path> written = Files.list(many)) {
            assertEquals(2 * names.size(), written.count());
        }
        cli.run("sign release --suffix .sig ./many/a ./many/a.sig").failed(2, "destroy an input");
    }

    @Test
    void sign_outIsALinkToTheInput_isRefused() throws Exception {
        Files.createSymbolicLink(folder.resolve("link"), folder.resolve("message"));

        cli.run("sign release ./message --out ./link").failed(2, "destroy an input");
    }

    @Test
    void sign_overFourMebibytes_streamsUnlessSentWhole() throws Exception {
        byte[] large = new byte[(4 << 20) + 1];

        byte[] signature =
                cli.run("sign release -", new ByteArrayInputStream(large)).decoded();

        assertTrue(Independent.jdkVerifies("SHA256withECDSA", cli.publicKey("release", true), large, signature));
        cli.run("sign release - --send-message", new ByteArrayInputStream(large))
                .failed(2, "4 MiB");
    }

    @Test
    void sign_sendMessage_letsThePolicyReadIt() {
        cli.run("sign release - --send-message", TEXT).ok();
        cli.run("sign release -", FORBIDDEN).ok();

        cli.run("sign release - --send-message --out ./refused", FORBIDDEN).failed(4, "not to Mallory");

        assertFalse(Files.exists(folder.resolve("refused")));
    }

    static void assertRecoverable(Curve curve, PublicKey key, byte[] digest, byte[] signature) {
        int last = signature.length - 1;
        Independent.assertValid(curve, Independent.point(key), digest, Arrays.copyOf(signature, last), signature[last]);
    }
}
