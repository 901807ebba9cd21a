package dev.halfkey.server.internal.database;

import static dev.halfkey.server.testing.Background.inBackground;
import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.proto.wire.Commit;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Fence;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.AuditEntry;
import dev.halfkey.server.AuditQuery;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.SigningServer;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.ForgetfulRelay;
import dev.halfkey.server.testing.Monitoring;
import dev.halfkey.server.testing.Peer;
import dev.halfkey.server.testing.ReplicatedPostgres;
import dev.halfkey.server.testing.Waiting;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server on a real primary with a real synchronous standby. */
@Tag("heavy")
class ReplicationTest {
    private static ReplicatedPostgres postgres;

    @TempDir
    Path dir;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        postgres = new ReplicatedPostgres(folder);
    }

    @AfterEach
    void repair() {
        postgres.startStandby();
        postgres.reload("synchronous_commit", "on");
        postgres.reload("default_transaction_read_only", "off");
    }

    @AfterAll
    static void stop() {
        postgres.close();
    }

    @Test
    void commit_cancelledWhileItWaitsForTheStandby_isNotAcknowledged() throws Exception {
        // This setting would hide the warning, which is the only sign of the cancellation.
        try (SigningServer server = server(postgres.create() + "&options=-c%20client_min_messages%3Derror");
                Peer peer = Peer.enrolled(server, "alice")) {
            Request.Builder commit = Request.newBuilder().setCommit(peer.prepare("k"));
            postgres.stopStandby();

            Peer.refused(Code.UNAVAILABLE, "", cancelling(() -> peer.ask(commit)));
        }
    }

    @ParameterizedTest
    @CsvSource({"commit", "fence"})
    void retry_thatFindsACancelledCommit_waitsForTheStandby(String kind) throws Exception {
        String url = postgres.create();
        try (SigningServer server = server(url);
                Peer peer = Peer.enrolled(server, "alice")) {
            Commit commit = peer.prepare("k");
            Request.Builder retry = kind.equals("commit")
                    ? Request.newBuilder().setCommit(commit)
                    : Request.newBuilder().setFence(Fence.newBuilder().setKey(commit.getKey()));
            postgres.stopStandby();
            cancelling(() -> peer.ask(Request.newBuilder().setCommit(commit)));
            assertEquals("1", Backend.query(url, "SELECT position FROM generations"), "the primary has committed");

            Future<Response> answer = inBackground(() -> peer.ask(retry));
            Waiting.until(() -> answer.isDone() || postgres.hasWaitingCommit());
            assertFalse(answer.isDone(), "answered while the standby lacked the commit");
            postgres.startStandby();
            Peer.ok(answer.get());
        }
    }

    @ParameterizedTest
    @CsvSource({"on,off,on", "local,local,on", "remote_write,local,on", "remote_apply,off,remote_apply"})
    void write_whateverSynchronousCommitIsOrBecomes_waitsForTheStandby(String before, String after, String pinned)
            throws Exception {
        String url = postgres.create();
        postgres.reload("synchronous_commit", before);
        try (Store store = Store.open(dir, url)) {
            postgres.reload("synchronous_commit", after);
            postgres.stopStandby();

            Future<String> write = inBackground(() -> store.database().write(Scope.ALL, sql -> {
                SettingsTable.put(sql, "name", "value");
                return sql.one("SHOW synchronous_commit", Sql.Columns::text).orElseThrow();
            }));
            Waiting.until(() -> write.isDone() || postgres.hasWaitingCommit());
            assertFalse(write.isDone(), "acknowledged without the standby");
            postgres.startStandby();
            assertEquals(pinned, write.get());
        }
    }

    @Test
    void monitor_whileCommitsAreStuck_saysUnhealthyAndServesMetrics() throws Exception {
        try (SigningServer server = server(postgres.create())) {
            String monitor = server.metricsAddress().orElseThrow();
            assertEquals(200, Monitoring.status(monitor, "/health"));
            postgres.stopStandby();
            Future<String> stuck = inBackground(() -> server.admin().invite("alice"));
            Waiting.until(postgres::hasWaitingCommit);
            Thread.sleep(1_100); // A commit vouches for the database for a second.

            List<Socket> checks = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                checks.add(new Socket("127.0.0.1", Integer.parseInt(monitor.split(":")[1])));
                checks.get(i).getOutputStream().write("GET /health HTTP/1.0\r\n\r\n".getBytes(StandardCharsets.UTF_8));
            }
            assertEquals(200, Monitoring.status(monitor, "/metrics"));
            assertEquals(
                    0, checks.get(0).getInputStream().available(), "metrics came before the health check's answer");
            for (Socket check : checks) {
                try (check) {
                    String answer = new String(check.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
                    assertTrue(answer.startsWith("HTTP/1.1 503"), answer);
                }
            }

            postgres.startStandby();
            stuck.get();
            Monitoring.awaitHealth(monitor, 200);
        }
    }

    @Test
    void health_ofAnIdleServerOnAReadOnlyDatabase_isBad() throws Exception {
        try (SigningServer server = server(postgres.create())) {
            String monitor = server.metricsAddress().orElseThrow();
            postgres.reload("default_transaction_read_only", "on");
            Thread.sleep(1_100);

            assertEquals(503, Monitoring.status(monitor, "/health"));
            error(ErrorCode.UNAVAILABLE, () -> server.admin().invite("alice"), "primary");
            postgres.reload("default_transaction_read_only", "off");
            Monitoring.awaitHealth(monitor, 200);
        }
    }

    @Test
    void listing_withoutAStandbyOrOnAReadOnlyDatabase_works() throws Exception {
        String url = postgres.create();
        server(url).close();
        Callable<Boolean> listsNoKeys = () -> {
            try (ServerAdmin admin = ServerAdmin.open(dir, url)) {
                return admin.keys().isEmpty();
            }
        };

        postgres.reload("default_transaction_read_only", "on");
        assertTrue(listsNoKeys.call());
        postgres.reload("default_transaction_read_only", "off");
        postgres.stopStandby();
        assertTrue(inBackground(listsNoKeys).get(20, TimeUnit.SECONDS));
    }

    @Test
    void audit_whileARowIsStuck_listsButDoesNotResume() throws Exception {
        try (SigningServer server = server(postgres.create())) {
            server.admin().invite("alice");
            postgres.stopStandby();
            Future<String> stuck = inBackground(() -> server.admin().invite("bob"));
            Waiting.until(postgres::hasWaitingCommit);

            Future<List<AuditEntry>> all = inBackground(() -> server.admin().audit(AuditQuery.all()));
            error(
                    ErrorCode.UNAVAILABLE,
                    () -> server.admin().audit(AuditQuery.all().after(1)),
                    "stuck");
            assertEquals(
                    List.of("alice"), all.get().stream().map(AuditEntry::client).toList());
            postgres.startStandby();
            stuck.get();
        }
    }

    @Test
    void tlsConnections_forgottenAgainAndAgain_areReplaced() throws Exception {
        try (ForgetfulRelay relay = new ForgetfulRelay(postgres.primaryPort);
                SigningServer server = server(postgres.create()
                        .replace(":" + postgres.primaryPort, ":" + relay.port())
                        .replace("sslmode=disable", "sslmode=require"))) {
            for (int i = 0; i < 3; i++) {
                relay.forgetFlows();
                String name = "client" + i;
                assertFalse(inBackground(() -> server.admin().invite(name))
                        .get(15, TimeUnit.SECONDS)
                        .isEmpty());
            }
        }
    }

    @Test
    void urlsInTheManual_reachThePrimaryAndVerifyItsCertificate() throws IOException {
        String manual = Files.readString(Path.of(System.getProperty("halfkey.root"), "docs", "operations.md"));
        List<String> urls = Pattern.compile("jdbc:postgresql://[^'`\\s]+")
                .matcher(manual)
                .results()
                .map(MatchResult::group)
                .toList();
        postgres.execute("CREATE ROLE halfkey LOGIN", "CREATE DATABASE halfkey OWNER halfkey");

        assertEquals(2, urls.size());
        for (String printed : urls) {
            String hosts = (printed.contains(",") ? "localhost:" + postgres.standbyPort + "," : "") + "localhost:"
                    + postgres.primaryPort;
            String url = printed.replaceFirst("//[^/]+", "//" + hosts)
                    .replace("/etc/halfkey/db-ca.pem", postgres.certificate().toString());
            try (SigningServer server = server(url)) {
                server.admin().invite("alice");
            }
            error(ErrorCode.UNAVAILABLE, () -> server(url.replace("localhost", "127.0.0.1")), "could not be verified");
        }
    }

    private SigningServer server(String url) {
        return SigningServer.builder(dir)
                .database(url)
                .listen("127.0.0.1:0")
                .metrics("127.0.0.1:0")
                .start();
    }

    /** Cancels every commit that waits for the standby, until a call returns. */
    private static <T> T cancelling(Callable<T> call) throws Exception {
        Future<T> result = inBackground(call);
        Waiting.until(() -> {
            postgres.cancelWaitingCommits();
            return result.isDone();
        });
        return result.get();
    }
}
