package dev.halfkey.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.halfkey.testing.Programs;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.web3j.crypto.Sign;
import org.web3j.crypto.SignedRawTransaction;
import org.web3j.crypto.StructuredDataEncoder;
import org.web3j.crypto.TransactionDecoder;

/** Runs the manual's recipes for the agent as they are printed, with the real tools. */
@Tag("heavy")
@Timeout(300)
class AgentRecipesTest extends WithHttpAgent {
    @BeforeAll
    void writeTheRelease() throws Exception {
        cli.write("app.tar.gz", TEXT);
    }

    @Test
    void cosign_signsABlob() throws Exception {
        assumeTrue(Programs.isInstalled("cosign"), "cosign is not installed");

        assertTrue(run("sh", "-ec", recipe("releases.md", "cosign")).succeeded().contains("Verified OK"));

        Object signature =
                new Answer(0, Files.readString(folder.resolve("app.bundle"))).at("messageSignature", "signature");
        assertJdkVerifies("release", "SHA256withECDSA", Base64.getDecoder().decode((String) signature));
    }

    @Test
    void jsign_signsAProgram_andOsslsigncodeVerifies() throws Exception {
        assumeTrue(Programs.isInstalled("jsign"), "jsign is not installed");
        cli.run("csr release --subject CN=Releases --out ./release.csr").ok();
        cli.write("usage", "extendedKeyUsage=codeSigning\n");
        openssl("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ca.key -subj /CN=CA -out ca.pem");
        openssl("x509 -req -in release.csr -CA ca.pem -CAkey ca.key -extfile usage -out chain.pem");
        Files.write(folder.resolve("app.exe"), emptyProgram());

        run("sh", "-ec", recipe("releases.md", "Windows code signing")).succeeded();

        String report = run("osslsigncode", "verify", "-CAfile", "ca.pem", "-in", "app.exe")
                .succeeded();
        assertTrue(report.contains("Signature verification: ok"), report);
    }

    @Test
    void hvac_signsListsVerifiesAndSeesErrors() throws Exception {
        assumeTrue(run("python3", "-c", "import hvac").status() == 0, "hvac is not installed");
        String more = """
                assert transit.list_keys()["data"]["keys"] == ["edwards", "release", "wallet"]
                assert transit.verify_signed_data("release", hash_input=data, signature=signature)["data"]["valid"]
                batch = transit.sign_data("edwards", batch_input=[{"input": ""}, {"input": data}])
                print(batch["data"]["batch_results"][1]["signature"].removeprefix("vault:v1:"))
                try:
                    transit.read_key("missing")
                except hvac.exceptions.InvalidPath:
                    hvac.Client(token="wrong").secrets.transit.list_keys()
                """;

        Programs.Result result = run("python3", "-uc", recipe("agent.md", "Python") + more);

        result.failedWith("hvac.exceptions.Forbidden: permission denied");
        List<String> lines = result.output().lines().toList();
        assertJdkVerifies("release", "SHA256withECDSA", Base64.getDecoder().decode(lines.get(0)));
        assertJdkVerifies("edwards", "Ed25519", Base64.getDecoder().decode(lines.get(1)));
    }

    @Test
    void web3py_signsATransaction() throws Exception {
        String probe = "import importlib.util as u, sys; sys.exit(not u.find_spec('web3'))";
        assumeTrue(run("python3", "-c", probe).status() == 0, "web3.py is not installed");

        assertIsThePayment(run("python3", "-c", recipe("wallet.md", "Python with Ethereum"))
                .succeeded()
                .strip());
    }

    @Test
    void ethers_signsAMessageTypedDataAndATransaction() throws Exception {
        assumeTrue(run("node", "-e", "require.resolve('ethers')").status() == 0, "ethers is not installed");
        String typed = """
                {"types": {"EIP712Domain": [{"name": "name", "type": "string"}],
                           "Order": [{"name": "id", "type": "uint256"}]},
                 "primaryType": "Order", "domain": {"name": "Shop"}, "message": {"id": 7}}""";

        List<String> lines = run("node", "-e", recipe("wallet.md", "Node"))
                .succeeded()
                .lines()
                .toList();

        assertWalletSigned(Sign.getEthereumMessageHash("hello".getBytes(UTF_8)), lines.get(0));
        assertWalletSigned(new StructuredDataEncoder(typed).hashStructuredData(), lines.get(1));
        assertIsThePayment(lines.get(2));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ecparam -name prime256v1 -genkey -out",
                "genpkey -algorithm RSA -out",
                "genpkey -algorithm ed25519 -out"
            })
    void https_servesCurlUnderAnyName(String keygen) throws Exception {
        openssl(keygen + " tls.key");
        openssl(keygen + " other.key");
        openssl("req -x509 -key tls.key -subj /CN=agent -addext subjectAltName=IP:127.0.0.1 -out tls.pem");
        cli.write(
                "tls.key",
                "\ufeff" + Files.readString(folder.resolve("tls.key")).replace("\n", "\r\n"));
        String options = "--http 127.0.0.1:0 --token-file ./token --tls-cert ./tls.pem --tls-key ";

        cli.run("agent " + options + "./other.key").failed(2, "not the key");
        try (RunningAgent secure = RunningAgent.start(cli, options + "./tls.key")) {
            String keys = run(
                            "curl",
                            "-sS",
                            "--noproxy",
                            "*",
                            "--cacert",
                            "tls.pem",
                            "-H",
                            "X-Vault-Token: " + TOKEN,
                            "-H",
                            "Host: agent.example",
                            secure.url() + "/v1/transit/keys?list=true")
                    .succeeded();
            assertTrue(secure.url().startsWith("https:") && keys.contains("\"release\""), keys);
        }
    }

    private void assertIsThePayment(String raw) throws Exception {
        SignedRawTransaction signed = (SignedRawTransaction) TransactionDecoder.decode(raw);
        signed.verify(address.toLowerCase(Locale.ROOT));
        assertEquals(
                List.of("0x" + "35".repeat(20), BigInteger.valueOf(1000)), List.of(signed.getTo(), signed.getValue()));
    }

    /** The headers of a 32-bit Windows program with no sections. */
    private static byte[] emptyProgram() {
        ByteBuffer file = ByteBuffer.allocate(1024).order(ByteOrder.LITTLE_ENDIAN);
        int header = 128;
        int optional = header + 24;
        file.put(0, "MZ".getBytes(UTF_8)).putInt(60, header).put(header, "PE".getBytes(UTF_8));
        file.putShort(header + 4, (short) 0x14c).putShort(header + 20, (short) 224);
        file.putShort(optional, (short) 0x10b).putInt(optional + 32, 4096).putInt(optional + 36, 512);
        return file.putInt(optional + 60, 512).putInt(optional + 92, 16).array();
    }

    /** Returns the first block of code under a heading. */
    private static String recipe(String file, String heading) throws Exception {
        String page = Files.readString(Path.of(System.getProperty("halfkey.root"), "docs", file));
        Matcher block = Pattern.compile("(?s)### " + heading + "\\R.*?```\\w+\\R(.*?)```")
                .matcher(page);
        assertTrue(block.find(), heading);
        return block.group(1);
    }

    private void openssl(String line) throws Exception {
        Programs.run(folder, "openssl " + line).succeeded();
    }

    private Programs.Result run(String... command) throws Exception {
        return Programs.run(
                folder,
                Map.of("VAULT_ADDR", agent.url(), "VAULT_TOKEN", TOKEN, "no_proxy", "127.0.0.1"),
                List.of(command));
    }
}
