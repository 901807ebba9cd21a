package dev.halfkey.server.internal.net;

import static dev.halfkey.server.testing.Peer.ok;
import static dev.halfkey.server.testing.Peer.open;
import static dev.halfkey.server.testing.Peer.refused;
import static dev.halfkey.server.testing.Peer.sign;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.server.AuditEntry;
import dev.halfkey.server.AuditQuery;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.SigningPolicy.Decision;
import dev.halfkey.server.testing.Peer;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.server.testing.Waiting;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Peers that are unknown, replaced or revoked leave a trace, and use nothing that enrolled clients need. */
class StrangersTest extends Serving {
    private final PrintStream stderr = System.err;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    @BeforeEach
    void captureLog() {
        System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));
    }

    @AfterEach
    void releaseLog() {
        System.setErr(stderr);
    }

    @Test
    void replacedKey_isLoggedOnceWithItsAddress_andEnrolmentIsNot() throws Exception {
        start(settings -> settings);
        Peer old = Peer.enrolled(server, "alice");
        KeyRef key = old.createKey("k");
        Peer successor = Peer.enrolled(server, "alice");
        successor.close();

        Peer first = old.twin().greeted();
        refused(Code.REFUSED, "not enrolled", first.ask(open(key)));
        refused(Code.REFUSED, "not enrolled", old.twin().greeted().ask(open(key)));

        List<String> lines = linesWith(pin(old));
        assertEquals(1, lines.size());
        assertTrue(lines.get(0).contains("127.0.0.1:" + first.socket.getLocalPort()), lines::toString);
        assertTrue(lines.get(0).contains("not enrolled"), lines::toString);
        server.close();
        assertEquals(List.of(), linesWith(pin(successor)));
    }

    @Test
    void manyUnknownKeys_getTenLinesAndACount() throws Exception {
        start(settings -> settings);
        for (int i = 0; i < 13; i++) {
            refused(
                    Code.REFUSED,
                    "not enrolled",
                    Peer.stranger(server).greeted().ask(open(key(1))));
        }

        server.close();

        assertEquals(10, linesWith("is not enrolled").size());
        assertEquals(1, linesWith("without a line of their own: 3").size());
    }

    @Test
    void unknownKey_thatAsksNothing_isLoggedWhenItLeaves() throws Exception {
        start(settings -> settings);
        Peer quiet = Peer.stranger(server).greeted();
        String pin = pin(quiet);

        quiet.close();

        Waiting.until(() -> !linesWith(pin).isEmpty());
    }

    @Test
    void differentRefusals_haveAQuota_whichStrangersDoNotShare() throws Exception {
        start(settings -> settings);
        Peer stolen = Peer.enrolled(server, "alice");
        server.admin().revoke("alice");
        for (int i = 0; i < 7; i++) {
            refused(Code.REFUSED, "revoked", stolen.twin().greeted().ask(open(key(i))));
        }
        Peer alice = Peer.enrolled(server, "alice");
        for (int i = 0; i < 63; i++) {
            refused(Code.NO_SUCH_KEY, "", alice.ask(open(key(i))));
        }

        server.close();

        try (ServerAdmin admin = ServerAdmin.open(dir)) {
            List<String> details = admin.audit(AuditQuery.all().client("alice").outcome("refused")).stream()
                    .map(AuditEntry::detail)
                    .toList();
            assertEquals(
                    5, details.stream().filter(d -> d.contains("is revoked")).count());
            assertEquals(
                    60, details.stream().filter(d -> d.contains("no share")).count());
            assertEquals(67, details.size());
            assertTrue(details.stream().anyMatch(d -> d.endsWith("quota of 5 a minute: 2.")), details::toString);
            assertTrue(details.stream().anyMatch(d -> d.endsWith("quota of 60 a minute: 3.")), details::toString);
        }
    }

    @Test
    void hello_takesNeitherAWorkerNorAPlaceInTheClientsQueue() throws Exception {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Decision> verdict = new CompletableFuture<>();
        start(settings -> settings.workers(1).maxQueuedRequests(1).policy(request -> {
            entered.complete(null);
            return verdict.get();
        }));
        Peer working = Peer.enrolled(server, "alice");
        KeyRef key = working.createKey("k");
        Peer queued = working.twin().greeted();
        working.send(sign(key, working.ask(open(key)), 1));
        entered.join();
        queued.send(open(key));
        awaitLevel("queued_requests", 1);

        try {
            refused(
                    Code.REFUSED,
                    "not enrolled",
                    Peer.stranger(server).greeted().ask(open(key)));
        } finally {
            verdict.complete(Decision.refuse("no"));
        }

        assertFalse(ok(queued.read()).getTicket().getId().isEmpty());
    }

    private static KeyRef key(int number) {
        return KeyRef.newBuilder()
                .setKeyId(Rows.padded("key " + number, 16))
                .setGeneration(Rows.generation(1))
                .build();
    }

    private static String pin(Peer peer) throws Exception {
        return Pin.of(peer.socket.getSession().getLocalCertificates()[0]).toString();
    }

    private List<String> linesWith(String text) {
        return log.toString(StandardCharsets.UTF_8)
                .lines()
                .filter(line -> line.contains(text))
                .toList();
    }
}
