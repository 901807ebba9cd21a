package dev.halfkey.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpServer;
import dev.halfkey.cli.testing.Cli;
import dev.halfkey.e2e.Rig;
import dev.halfkey.ethereum.Samples;
import dev.halfkey.server.internal.cli.Main;
import dev.halfkey.shaded.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigInteger;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.web3j.crypto.TransactionEncoder;

/** The commands, under a policy file, with a webhook on loopback. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(240)
class ApprovalCommandsTest {
    private static final String POLICY = """
            default: deny
            rules:
              - name: payments
                keys: ci/wallet
                then: approve
                approvers: [bob]
                sum: {of: eth.value, max: 10, per: 24h}
                count: {max: 3, per: 24h}
              - {then: approve, approvers: [bob]}
            """;

    private final BlockingQueue<Map<String, Object>> announced = new LinkedBlockingQueue<>();
    private HttpServer mock;
    private Rig rig;
    private Cli ci;
    private Cli bob;

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        mock = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        mock.createContext("/", exchange -> {
            announced.add(JSON.std.mapFrom(exchange.getRequestBody().readAllBytes()));
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        mock.start();
        String url = "http://127.0.0.1:" + mock.getAddress().getPort() + "/";
        rig = new Rig(folder, server -> server.approvalWebhook(url));
        ci = Cli.fresh(folder).inHome("ci");
        bob = ci.inHome("bob");
        ci.run("enroll " + rig.admin().invite("ci")).ok();
        bob.run("enroll " + rig.admin().invite("bob")).ok();
        ci.run("keygen any --curve secp256k1").ok();
    }

    @BeforeEach
    void setPolicy() {
        rig.admin().setPolicy(POLICY);
    }

    @AfterAll
    void stop() {
        rig.close();
        mock.stop(0);
    }

    @Test
    void guide_printsWhatTheManualSays() throws Exception {
        String page = Files.readString(Path.of(System.getProperty("halfkey.root"), "docs", "approvals.md"));
        ci.write("releases.yaml", blocks(page, "yaml").get(0));
        ci.write("app.tar.gz", "the release");
        String id = "ID";
        List<String> steps = List.of(String.join("", blocks(page, "console")).split("(?m)^(?=\\w+\\$ )"));
        for (String step : steps) {
            String[] prompt = step.lines().findFirst().orElseThrow().split("\\$ \\S+ ");
            String command = prompt[1].replace("ID", id).replaceAll("\\S+\\.\\S+", "./$0");
            String printed = run(prompt[0], command, step.contains("is pending") ? 8 : 0);
            id = step.contains("is pending") ? id(printed) : id;

            String expected = step.substring(step.indexOf('\n') + 1).replace("ID", id);
            String pattern = Stream.of(expected.strip().split("\\s*\\.\\.\\.\\s*", -1))
                    .map(Pattern::quote)
                    .collect(Collectors.joining(".*"));
            assertTrue(Pattern.compile(pattern, Pattern.DOTALL).matcher(printed).find(), printed);
        }

        assertEquals(8, steps.size());
        Map<String, Object> announcement = nextAnnouncement("release");
        assertEquals(
                List.of(id, List.of("bob", "carol")), List.of(announcement.get("id"), announcement.get("approvers")));
    }

    @Test
    void wait_opensTheRequestsOfAllFiles_andThenSignsThem() throws Exception {
        ci.run("keygen batch").ok();
        ci.write("a", "first");
        ci.write("b", "second");

        var signing = CompletableFuture.supplyAsync(() -> ci.run("sign batch ./a ./b --suffix .sig --wait"));
        for (var announcement : List.of(nextAnnouncement("batch"), nextAnnouncement("batch"))) {
            bob.run("approve " + announcement.get("id")).ok();
        }

        signing.get().ok();
        ci.run("pubkey batch --out ./batch.pem").ok();
        ci.run("verify ./b --pubkey ./batch.pem --signature ./b.sig").ok();
    }

    @Test
    void message_isShownEscaped_andOnceDeniedIsRefused() throws IOException {
        ci.write("odd", "pay\nClient      bob\u001b[2J" + "x".repeat(2000));
        Cli.Result pending = ci.run("sign any ./odd --send-message --json");
        assertEquals(8, pending.status());
        String id = (String) JSON.std.mapFrom(pending.bytes()).get("pending");

        ci.run("approve " + id).failed(4, "own request");
        bob.run("approve abc").failed(2, "64 hex digits");
        String shown = bob.run("deny " + id).ok();

        assertTrue(shown.contains("| Client      bob\\x1b[2Jxxx") && shown.contains("only the first 1024"), shown);
        ci.run("sign any ./odd --send-message --wait").failed(4, "denied by bob");
    }

    @Test
    void requestersText_fitsEightyColumnsBehindItsMark() throws IOException {
        ci.write("long", "z".repeat(300));
        for (String form : List.of("--send-message", "--ethereum message")) {
            String id = id(ci.run("sign any ./long " + form).errors());

            List<String> quoted = bob.run("deny " + id)
                    .ok()
                    .lines()
                    .filter(line -> line.contains("zzz"))
                    .toList();

            assertTrue(quoted.size() > 1, quoted::toString);
            quoted.forEach(line -> assertTrue(line.startsWith("| ") && line.length() <= 80, line));
        }
    }

    @Test
    void typedData_isDecodedByTheApprover() throws IOException {
        ci.write("mail.json", Samples.MAIL);
        String id = id(ci.run("sign any ./mail.json --ethereum typed-data").errors());

        Map<?, ?> listed = JSON.std.listFrom(bob.run("approvals --json").ok()).stream()
                .map(request -> (Map<?, ?>) request)
                .filter(request -> request.get("id").equals(id))
                .findFirst()
                .orElseThrow();

        assertEquals("Mail", ((Map<?, ?>) listed.get("ethereum")).get("primary_type"));
    }

    @Test
    void repeatOfAnApprovedPayment_countsOnceInASum_andEachTimeInACount() throws IOException {
        ci.run("keygen wallet --curve secp256k1").ok();
        String pay = payment(7);
        Cli.Result pending = ci.run(pay);
        pending.failed(8, "is pending");
        assertFalse(Files.exists(ci.folder().resolve("pay7.sig")));
        String shown = bob.run("approve " + id(pending.errors())).ok();
        assertTrue(shown.toLowerCase(Locale.ROOT).contains(Samples.PAYEE), shown);

        ci.run(pay).ok();
        ci.run(pay).ok();
        ci.run(payment(4)).failed(4, "of which 3 is left");
        ci.run(pay).ok();
        ci.run(pay).failed(4, "count is limited to 3");
    }

    private String payment(int wei) throws IOException {
        byte[] unsigned = TransactionEncoder.encode(Samples.transaction(Samples.PAYEE, BigInteger.valueOf(wei), ""));
        ci.write("pay" + wei, HexFormat.of().formatHex(unsigned));
        return "sign wallet ./pay" + wei + " --ethereum transaction --suffix .sig";
    }

    private String run(String person, String command, int status) {
        if (person.equals("operator")) {
            StringWriter printed = new StringWriter();
            PrintWriter out = new PrintWriter(printed, true);
            Map<String, String> environment =
                    Map.of("HALFKEY_DIR", rig.serverDir().toString());
            assertEquals(status, Main.execute(ci.arguments(command), environment, out, out), printed::toString);
            return printed.toString();
        }
        Cli.Result result = ci.inHome(person).run(command);
        assertEquals(status, result.status(), result.errors());
        return new String(result.bytes(), UTF_8) + result.errors();
    }

    private Map<String, Object> nextAnnouncement(String key) throws InterruptedException {
        Map<String, Object> next = announced.take();
        return next.get("key").equals(key) ? next : nextAnnouncement(key);
    }

    private static String id(String printed) {
        return Pattern.compile("[0-9a-f]{64}")
                .matcher(printed)
                .results()
                .map(MatchResult::group)
                .findFirst()
                .orElseThrow(() -> new AssertionError(printed));
    }

    private static List<String> blocks(String page, String language) {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(page)
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}
