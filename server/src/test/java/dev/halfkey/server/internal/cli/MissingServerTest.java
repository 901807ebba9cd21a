package dev.halfkey.server.internal.cli;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.server.testing.Backend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A mistyped folder or an emptied database never passes for a healthy server. */
class MissingServerTest extends Shell {
    @ParameterizedTest
    @EnumSource
    void commandsThatNeedAServer_inAMistypedFolder_makeNone(Backend backend) {
        String url = use(backend);
        fails(2, "no Halfkey server in " + serverDir(), "backup", "--out", file("backup"));
        for (String command : List.of(
                "keys",
                "clients",
                "peers",
                "audit",
                "rotate",
                "rotate --stage",
                "revoke alice",
                "peer berlin --remove",
                "disable a/k",
                "enable a/k",
                "unlock a/k",
                "limit a/k --none")) {
            fails(2, "no Halfkey server in " + serverDir(), command.split(" "));
        }
        assertFalse(Files.exists(serverDir()));
        assertFalse(Files.exists(dir.resolve("backup")));
        assertNoTables(url);
    }

    @Test
    void commandsThatMakeAServer_saySoOnce() {
        ok("pin");
        ok("backup", "--out", file("backup"));
        for (List<String> command : List.of(
                List.of("pin"),
                List.of("invite", "alice"),
                List.of("peer", "berlin", "11".repeat(32)),
                List.of("restore", file("backup")))) {
            List<String> args = new ArrayList<>(command);
            args.add("--dir=" + file(command.get(0)));
            ok(args.toArray(String[]::new));
            assertTrue(err.contains("Made a new server in " + file(command.get(0))), err);
            ok(args.toArray(String[]::new));
            assertFalse(err.contains("new server"), err);
        }
    }

    @ParameterizedTest
    @EnumSource
    void emptiedDatabase_isRefusedUntilABackupIsRestored(Backend backend) throws IOException {
        String url = use(backend);
        ok("peer", "berlin", "11".repeat(32));
        ok("backup", "--out", file("backup"));
        byte[] good = Files.readAllBytes(dir.resolve("backup"));
        Path file = serverDir().resolve("halfkey.db");
        if (url == null) {
            Files.write(file, new byte[0]);
        } else {
            String schema = url.replaceAll(".*currentSchema=(\\w+).*", "$1");
            Backend.execute(null, url, "DROP SCHEMA " + schema + " CASCADE", "CREATE SCHEMA " + schema);
        }

        fails(7, "is empty", "backup", "--out", file("backup"));
        fails(7, "is empty", "invite", "alice");

        assertArrayEquals(good, Files.readAllBytes(dir.resolve("backup")));
        assertNoTables(url);
        assertEquals(0, url == null ? Files.size(file) : 0);
        ok("restore", file("backup"));
        assertTrue(ok("peers").contains("berlin"));
    }

    @ParameterizedTest
    @EnumSource
    void databaseWithEmptiedTables_isRefused(Backend backend) {
        String url = use(backend);
        ok("pin");
        Backend.execute(serverDir(), url, "DELETE FROM settings");

        fails(7, "is empty", "invite", "alice");
    }

    private String use(Backend backend) {
        String url = backend.create();
        environment.put("HALFKEY_DB", url);
        return url;
    }

    private static void assertNoTables(String url) {
        if (url != null) {
            Backend.execute(null, url, "CREATE TABLE halfkey_schema (unused INTEGER)", "DROP TABLE halfkey_schema");
        }
    }
}
