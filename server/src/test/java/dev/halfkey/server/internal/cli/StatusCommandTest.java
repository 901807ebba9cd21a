package dev.halfkey.server.internal.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.client.SigningClient;
import dev.halfkey.server.SigningServer;
import org.junit.jupiter.api.Test;

class StatusCommandTest extends Shell {
    @Test
    void status_sumsUpTheStore_andLastSeenSurvivesARestore() {
        fails(2, "no Halfkey server", "status");
        String pin = ok("pin").strip();
        assertTrue(ok("status").matches("(?s).*Master key +plain\n.*Keys +0\n.*Last backup +-\n"), out);
        try (SigningServer server =
                        SigningServer.builder(serverDir()).listen("127.0.0.1:0").start();
                SigningClient client = SigningClient.open(dir.resolve("home"), PASSPHRASE.toCharArray())) {
            client.enroll(server.admin().invite("alice"));
            client.createKey("one", KeySpec.of(Curve.ED25519)).sign(new byte[1]);
            client.createKey("two", KeySpec.of(Curve.ED25519));
            server.admin().disable("alice", "two");
            server.admin().stageMasterKey();
        }
        ok("backup", "--out", file("backup"));

        String status = ok("status", "--json");

        for (String part : new String[] {
            "\"pin\":\"" + pin + "\",\"database\":\"sqlite\",\"masterKey\":\"plain\",\"rotationUnfinished\":true",
            "\"clients\":{\"active\":1,\"revoked\":0},\"lastSeen\":\"2",
            "\"keys\":{\"active\":1,\"pending\":0,\"disabled\":1,",
            "\"signatures\":1,",
            "\"lastBackup\":\"2"
        }) {
            assertTrue(status.contains(part), status);
        }
        assertTrue(ok("clients").matches("CLIENT .* LAST SEEN\nalice .*Z\n"), out);
        String clients = ok("clients", "--json");
        ok("restore", file("backup"), "--dir", file("new"));
        assertEquals(clients, ok("clients", "--json", "--dir", file("new")));
    }
}
