package dev.halfkey.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.client.SigningClient;
import dev.halfkey.shaded.jackson.jr.ob.JSON;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigInteger;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.web3j.crypto.Sign;
import org.web3j.crypto.SignedRawTransaction;
import org.web3j.crypto.StructuredDataEncoder;
import org.web3j.crypto.TransactionDecoder;
import org.web3j.utils.Numeric;

/** The guards, Vault's transit API and Ethereum's JSON-RPC. The JDK and web3j verify. */
@Timeout(240)
class AgentHttpTest extends WithHttpAgent {
    private static final String INPUT = Base64.getEncoder().encodeToString(MESSAGE);
    private static final String SIGN = "/v1/transit/sign/release";
    private static final String TO = "0x" + "35".repeat(20);

    @AfterEach
    void allowEverything() {
        rig.admin().setPolicy("default: allow");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 | X-Vault-Token: TOKEN
            200 | Authorization: bearer TOKEN;Host: localhost:1
            200 | X-Vault-Token: TOKEN;Sec-Fetch-Mode: cors;Host: [::1]
            403 | Accept: */*
            403 | X-Vault-Token:
            403 | X-Vault-Token: TOKENx
            403 | Authorization: TOKEN
            403 | X-Vault-Token: TOKEN;Origin: http://localhost
            403 | X-Vault-Token: TOKEN;Sec-Fetch-Site: same-origin
            403 | X-Vault-Token: TOKEN;Host: 127.0.0.1.example.com
            403 | Content-Length: 1000
            413 | X-Vault-Token: TOKEN;Content-Length: 6291457
            """)
    void guard_decidesByTheHeadersAlone(int status, String headers) throws Exception {
        try (Socket socket = new Socket("127.0.0.1", URI.create(agent.url()).getPort())) {
            String lines = headers.replace("TOKEN", TOKEN).replace(";", "\r\n");
            socket.getOutputStream().write(("LIST /v1/transit/keys HTTP/1.1\r\n" + lines + "\r\n\r\n").getBytes(UTF_8));

            String line = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();

            assertEquals(String.valueOf(status), line.split(" ")[1]);
            assertFalse(agent.log().contains(TOKEN));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --http 127.0.0.1:0                                                         | --token-file
            --http 8200 --token-file ./token                                           | HOST:PORT
            --http 0.0.0.0:0 --token-file ./token                                      | loopback
            --http 127.0.0.1:0 --token-file ./message                                  | one token
            --http 127.0.0.1:0 --token-file /dev/null                                  | one token
            --http 127.0.0.1:0 --token-file ./token --tls-cert ./token                 | --tls-key
            --http 127.0.0.1:0 --token-file ./token --tls-cert ./token --tls-key ./token | no certificate
            --ssh ./ssh --token-file ./token                                           | need --http
            """)
    void agent_withUnsafeOptions_doesNotAskForThePassphrase(String options, String words) {
        cli.with("HALFKEY_PASSPHRASE", "").run("agent " + options).failed(2, words);
    }

    @Test
    void agent_refusesAShortToken() throws IOException {
        cli.write("short", "a".repeat(15));
        cli.with("HALFKEY_PASSPHRASE", "")
                .run("agent --http 127.0.0.1:0 --token-file ./short")
                .failed(2, "of 16 to");
    }

    @Test
    void agent_withASocketThatNothingCouldReach_isNeverReady() {
        try (RunningAgent longest = RunningAgent.start(cli, "--socket " + socketOfLength(106))) {
            cli.with("HALFKEY_AGENT", socketOfLength(106))
                    .run("sign release ./message")
                    .ok();
            assertEquals("", longest.log());
        }
        cli.with("HALFKEY_PASSPHRASE", "")
                .run("agent --socket " + socketOfLength(107))
                .failed(2, "shorter --socket");
    }

    @Test
    void agent_withASocketInALongFolder_doesNotAskForThePassphrase() throws IOException {
        Path deep = Files.createDirectory(Path.of(socketOfLength(100)));
        cli.with("HALFKEY_PASSPHRASE", "").run("agent --socket " + deep + "/s").failed(2, "shorter --socket");
    }

    @Test
    void agent_logsAnOpenFolder_andARequestForAKeyThatItDoesNotServe() throws IOException {
        Path open = Files.createDirectory(folder.resolve("open"));
        Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwxrwxrwx"));
        try (RunningAgent exposed = RunningAgent.start(cli, "--socket " + open + "/s release")) {
            cli.with("HALFKEY_AGENT", open + "/s").run("sign wallet ./message").failed(2, "does not serve");

            assertTrue(exposed.log().contains("other users can write"), exposed.log());
            assertTrue(exposed.log().contains("'wallet', which is not served"), exposed.log());
        }
    }

    @Test
    void bodyInChunks_countsAsLargeOnlyIfItIs() throws Exception {
        List<Socket> unfinished = new ArrayList<>();
        try {
            // The budget has room for ten of the largest bodies.
            for (int i = 0; i < 16; i++) {
                unfinished.add(startChunks());
            }
            for (Socket socket : unfinished.subList(10, 16)) {
                assertEquals("200", finishChunks(socket, 1));
            }
            assertEquals("200", finishChunks(unfinished.get(0), 1 << 20));
            assertEquals("413", finishChunks(unfinished.get(1), 6 << 20));
        } finally {
            for (Socket socket : unfinished) {
                socket.close();
            }
        }
    }

    @Test
    void json_pastItsLimits_isRefused() throws Exception {
        send("POST", SIGN, "[".repeat(41) + "]".repeat(41)).failed(400, "nesting depth");
        send("POST", SIGN, "[" + "0,".repeat(200_000) + "0]").failed(400, "Token count");
    }

    @Test
    void agent_whosePortIsTaken_leavesNoSocket() {
        cli.run("agent --ssh ./ssh --token-file ./token --http "
                        + URI.create(agent.url()).getAuthority())
                .failed(2, "Cannot listen");
        assertFalse(Files.exists(folder.resolve("ssh")));
    }

    @Test
    void transit_listsAndReadsOnlyTheNamedKeys() throws Exception {
        cli.run("keygen private --curve Ed25519").ok();

        assertEquals(
                List.of("edwards", "release", "wallet"),
                send("GET", "/v1/transit/keys?list=true", "").at("data", "keys"));
        Answer release = send("GET", "/v1/transit/keys/release", "");
        assertEquals("ecdsa-p256", release.at("data", "type"));
        assertEquals(cli.run("pubkey release").ok() + "\n", release.at("data", "keys", "1", "public_key"));
        byte[] encoded = cli.publicKey("edwards", false).getEncoded();
        assertEquals(
                Base64.getEncoder().encodeToString(Arrays.copyOfRange(encoded, 12, 44)),
                send("GET", "/v1/transit/keys/edwards", "").at("data", "keys", "1", "public_key"));
        send("GET", "/v1/transit/keys/private", "").failed(404, "[]");
        send("POST", "/v1/transit/sign/private", Map.of("input", INPUT)).failed(400, "signing key not found");
        send("DELETE", "/v1/transit/keys/release", "").failed(405, "unsupported operation");
        send("POST", "/v1/transit/encrypt/release", "{}").failed(404, "unsupported path");
    }

    @Test
    void transit_signsInEveryForm() throws Exception {
        String digest = Base64.getEncoder()
                .encodeToString(MessageDigest.getInstance("SHA-384").digest(MESSAGE));

        assertJdkVerifies("release", "SHA256withECDSA", signature(send("POST", SIGN, Map.of("input", INPUT))));
        assertJdkVerifies(
                "release",
                "SHA384withECDSA",
                signature(send(
                        "PUT",
                        SIGN + "/sha2-384",
                        Map.of(
                                "input",
                                digest,
                                "prehashed",
                                "true",
                                "key_version",
                                "0",
                                "signature_algorithm",
                                "pkcs1v15"))));
        assertJdkVerifies(
                "edwards",
                "Ed25519",
                signature(send("POST", "/v1/transit/sign/edwards/sha2-256", Map.of("input", INPUT))));
        String jws = (String)
                send("POST", SIGN, Map.of("input", INPUT, "hash_algorithm", "sha2-512", "marshaling_algorithm", "jws"))
                        .at("data", "signature");
        assertFalse(jws.endsWith("="));
        assertJdkVerifies(
                "release",
                "SHA512withECDSAinP1363Format",
                Base64.getUrlDecoder().decode(jws.substring(9)));
    }

    @Test
    void transit_verifiesOnlyTheNamedForm() throws Exception {
        String der = "vault:v1:" + cli.run("sign release ./message").ok();
        String raw =
                "vault:v1:" + cli.run("sign release ./message --format raw").ok();
        String jws = raw.replace('+', '-').replace('/', '_').replace("=", "");
        String edwards = "vault:v1:" + cli.run("sign edwards ./message").ok();

        assertEquals(true, valid("release", Map.of("input", INPUT, "signature", der)));
        assertEquals(true, valid("release", Map.of("input", INPUT, "signature", jws, "marshaling_algorithm", "jws")));
        assertEquals(true, valid("edwards", Map.of("input", INPUT, "signature", edwards)));
        assertEquals(false, valid("edwards", Map.of("input", "", "signature", edwards)));
        assertEquals(false, valid("release", Map.of("input", "", "signature", der)));
        assertEquals(false, valid("release", Map.of("input", INPUT, "signature", raw)));
        assertEquals(false, valid("release", Map.of("input", INPUT, "signature", "vault:v1:")));
    }

    @Test
    void transit_batch_answersEachItemInOrder() throws Exception {
        Answer answer = send(
                "POST",
                SIGN,
                Map.of("batch_input", List.of(Map.of("input", "!"), Map.of("input", INPUT, "reference", "second"))));

        assertTrue(answer.at("data", "batch_results", 0, "error").toString().contains("base64"));
        assertEquals("second", answer.at("data", "batch_results", 1, "reference"));
        assertJdkVerifies("release", "SHA256withECDSA", decode(answer.at("data", "batch_results", 1, "signature")));
        send("POST", SIGN, Map.of("batch_input", Collections.nCopies(1001, Map.of("input", ""))))
                .failed(400, "1000");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            release | {}                                                       | missing input
            release | {"input": "", "input": ""}                               | Duplicate
            release | {"input": ""} {}                                         | more text
            release | {"input": "", "key_version": 2}                          | key_version
            release | {"input": "", "prehashed": "maybe"}                      | prehashed
            release | {"input": "", "hash_algorithm": "sha1"}                  | hash algorithm
            release | {"input": "", "context": "AA=="}                         | context
            edwards | {"input": "", "prehashed": true}                         | whole messages
            release/sha2-256 | {"prehashed": true, "input": "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"} | 33
            """)
    void transit_badInput_isNamed(String key, String body, String words) throws Exception {
        send("POST", "/v1/transit/sign/" + key, body).failed(400, words);
    }

    @Test
    void refusalApprovalAndOutage_eachHaveTheirOwnError() throws Exception {
        SigningClient bob = rig.enrol("bob");
        rig.admin().setPolicy("default: deny");
        send("POST", SIGN, Map.of("input", INPUT)).failed(403, "permission denied");
        assertEquals(4001, call("personal_sign", "0x00", address).at("error", "code"));
        agent.logged("http: ", "'release' (refused)");

        rig.admin().setPolicy("{default: deny, rules: [{then: approve, approvers: [bob]}]}");
        send("POST", SIGN, Map.of("input", INPUT)).failed(412, "pending");
        Answer pending = call("personal_sign", "0x00", address);
        assertEquals(-32002, pending.at("error", "code"));
        agent.logged("'wallet' (waiting for approval)");
        bob.approve((String) pending.at("error", "data", "pending"));
        assertWalletSigned(
                Sign.getEthereumMessageHash(new byte[1]),
                call("personal_sign", "0x00", address).at("result"));

        rig.stopServer();
        try (RunningAgent alone = RunningAgent.start(cli, "--http 127.0.0.1:0 --token-file ./token")) {
            send(alone, "POST", SIGN, Map.of("input", INPUT)).failed(503, "");
            Map<String, Object> sign = request("personal_sign", "0x00", address);
            assertEquals(4900, send(alone, "POST", "/eth", List.of(sign, sign)).at(1, "error", "code"));
            assertEquals(
                    1,
                    alone.log()
                            .lines()
                            .filter(line -> line.contains("'wallet' (outage)"))
                            .count());
        } finally {
            rig.restartServer();
        }
    }

    @Test
    void eth_answersABatchAndIsNotANode() throws Exception {
        Answer answer = send(
                "POST",
                "/eth",
                List.of(
                        request("eth_chainId"),
                        request("eth_accounts"),
                        request("eth_sendTransaction"),
                        7,
                        request("eth_sign", TO, "0x")));

        assertEquals("0x1", answer.at(0, "result"));
        assertEquals(List.of(address), answer.at(1, "result"));
        assertEquals(-32601, answer.at(2, "error", "code"));
        assertEquals(-32600, answer.at(3, "error", "code"));
        assertEquals(4100, answer.at(4, "error", "code"));
        assertEquals(-32700, send("POST", "/eth", "{").at("error", "code"));
        assertEquals(204, send("POST", "/eth", Map.of("method", "eth_accounts")).status());
    }

    @Test
    void eth_signsMessagesAndTypedData() throws Exception {
        String typed = """
                {"types": {"EIP712Domain": [{"name": "name", "type": "string"}],
                           "Order": [{"name": "id", "type": "uint256"}]},
                 "primaryType": "Order", "domain": {"name": "Shop"}, "message": {"id": 18446744073709551617}}""";
        byte[] digest = new StructuredDataEncoder(typed).hashStructuredData();

        assertWalletSigned(
                Sign.getEthereumMessageHash(MESSAGE),
                call("eth_sign", address, Numeric.toHexString(MESSAGE)).at("result"));
        assertWalletSigned(digest, call("eth_signTypedData_v4", address, typed).at("result"));
        assertWalletSigned(
                digest,
                call("eth_signTypedData", address, JSON.std.anyFrom(typed)).at("result"));

        // A double would round this number.
        String inexact = "{\"id\": 1, \"method\": \"eth_signTypedData\", \"params\": [\"" + address + "\", "
                + typed.replace("1617", "1617.5") + "]}";
        assertEquals(-32602, send("POST", "/eth", inexact).at("error", "code"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0    | {"gasPrice": "0x80", "chainId": 1337}
            1    | {"gasPrice": "0x7f", "accessList": []}
            2    | {"maxFeePerGas": "0x100", "maxPriorityFeePerGas": "0x0"}
            2    | {"maxFeePerGas": 2, "maxPriorityFeePerGas": 1, "gasPrice": null, \
                    "accessList": [{"address": "TO", "storageKeys": ["KEY"]}]}
            """)
    void eth_signsEachTypeOfTransaction(int type, String more) throws Exception {
        Map<String, Object> fields = transaction(more.replace("TO", TO).replace("KEY", "0x" + "00".repeat(32)));
        fields.put("data", "0x" + "00ab".repeat(200));

        String raw = (String) call("eth_signTransaction", fields).at("result");

        SignedRawTransaction signed = (SignedRawTransaction) TransactionDecoder.decode(raw);
        signed.verify(address.toLowerCase(Locale.ROOT));
        assertEquals(type == 0, !raw.startsWith("0x0" + type));
        assertEquals(
                List.of(TO, BigInteger.TEN, BigInteger.ZERO),
                List.of(signed.getTo(), signed.getValue(), signed.getNonce()));
        assertArrayEquals(
                Numeric.hexStringToByteArray((String) fields.get("data")),
                Numeric.hexStringToByteArray(signed.getData()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                               | no gasPrice
            {"gasPrice": 1, "chainId": null}                 | no chainId
            {"gasPrice": 1, "maxFeePerGas": 1}               | no field gasPrice
            {"gasPrice": 1, "authorizationList": []}         | no field authorizationList
            {"gasPrice": 1, "type": "0x3"}                   | type 3
            {"gasPrice": 1, "value": "10"}                   | value must be
            {"gasPrice": 1, "value": -1}                     | value must be
            {"gasPrice": 1, "to": "0x"}                      | 20 bytes
            {"gasPrice": 1, "data": "0x", "input": "0x00"}   | differ
            """)
    void eth_transactionThatIsUnclear_isRefused(String more, String words) throws Exception {
        Answer answer = call("eth_signTransaction", transaction(more));

        assertEquals(-32602, answer.at("error", "code"));
        assertTrue(answer.body().contains(words), answer.body());
    }

    @Test
    void eth_obeysSpendingRulesAndTheAgentsChain() throws Exception {
        rig.admin()
                .setPolicy("{default: deny, rules: [{name: a, then: allow, sum: {of: eth.value, max: 15, per: 24h}}]}");
        try (RunningAgent bound = RunningAgent.start(cli, "--http 127.0.0.1:0 --token-file ./token --chain-id 10")) {
            Object otherChain = request("eth_signTransaction", transaction("{\"gasPrice\": 1}"));
            Object first = request("eth_signTransaction", transaction("{\"gasPrice\": 1, \"chainId\": null}"));
            Object second =
                    request("eth_signTransaction", transaction("{\"gasPrice\": 1, \"chainId\": 10, \"nonce\": 1}"));

            Answer answer = send(bound, "POST", "/eth", List.of(otherChain, first, second));

            assertEquals(-32602, answer.at(0, "error", "code"));
            assertEquals(
                    10,
                    ((SignedRawTransaction) TransactionDecoder.decode((String) answer.at(1, "result"))).getChainId());
            assertEquals(4001, answer.at(2, "error", "code"));
        }
    }

    private String socketOfLength(int bytes) {
        return (folder + "/" + "s".repeat(bytes)).substring(0, bytes);
    }

    /** Sends the headers and a whole JSON value, but not the end of the body. */
    private Socket startChunks() throws Exception {
        Socket socket = new Socket("127.0.0.1", URI.create(agent.url()).getPort());
        String start = "POST " + SIGN + " HTTP/1.1\r\nX-Vault-Token: " + TOKEN
                + "\r\nTransfer-Encoding: chunked\r\n\r\nc\r\n{\"input\":\"\"}\r\n";
        socket.getOutputStream().write(start.getBytes(UTF_8));
        return socket;
    }

    /** Ends the body with spaces, and returns the answer's status. */
    private static String finishChunks(Socket socket, int spaces) throws Exception {
        String end = Integer.toHexString(spaces) + "\r\n" + " ".repeat(spaces) + "\r\n0\r\n\r\n";
        socket.getOutputStream().write(end.getBytes(UTF_8));
        return new String(socket.getInputStream().readNBytes(12), UTF_8).substring(9);
    }

    private Map<String, Object> transaction(String more) throws Exception {
        Map<String, Object> fields = new HashMap<>(
                Map.of("from", address, "to", TO, "value", "0xa", "nonce", "0x0", "gas", "0x5208", "chainId", "0x1"));
        fields.putAll(JSON.std.mapFrom(more));
        return fields;
    }

    private Answer call(String method, Object... params) throws Exception {
        return send("POST", "/eth", request(method, params));
    }

    private static Map<String, Object> request(String method, Object... params) {
        return Map.of("jsonrpc", "2.0", "id", 1, "method", method, "params", List.of(params));
    }

    private Object valid(String key, Object body) throws Exception {
        return send("POST", "/v1/transit/verify/" + key, body).at("data", "valid");
    }

    private static byte[] signature(Answer answer) throws Exception {
        return decode(answer.at("data", "signature"));
    }

    private static byte[] decode(Object signature) {
        assertTrue(signature.toString().startsWith("vault:v1:"));
        return Base64.getDecoder().decode(signature.toString().substring(9));
    }
}
