package dev.halfkey.server.internal.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.KeySpec;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.codec.Invitation;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.server.SigningServer;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.testing.Independent;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class CommandsTest extends Shell {
    @Test
    void everyCommand_hasHelpWithAnExample() {
        for (Class<?> type : Main.class.getAnnotation(CommandLine.Command.class).subcommands()) {
            String name = type.getAnnotation(CommandLine.Command.class).name();
            assertTrue(ok("--help").contains("\n  " + name));
            if (!name.equals("help")) {
                assertTrue(ok(name, "--help").matches("(?s).*Example:.*halfkey-server " + name + "\\b.*"), name);
            }
        }
        assertFalse(Files.exists(serverDir()));
    }

    @Test
    void operator_managesARunningServer_andMovesItToANewMachine() throws Exception {
        byte[] message = {1, 2, 3};
        String digest = HexFormat.of().formatHex(Hash.SHA512.newDigest().digest(message));
        try (SigningClient client = SigningClient.open(dir.resolve("home"), PASSPHRASE.toCharArray())) {
            String address;
            SigningKey key;
            try (SigningServer server =
                    SigningServer.builder(serverDir()).listen("127.0.0.1:0").start()) {
                address = server.address();
                client.enroll(ok("invite", "alice"));
                key = client.createKey("k", KeySpec.of(Curve.ED25519));
                key.sign(message);
                assertEquals(server.pin() + "\n", ok("pin"));
                ok("disable", "alice/k");
                ok("limit", "alice/k", "--per-hour", "9");
                assertTrue(ok("keys").matches("KEY .*\nalice/k +frost +Ed25519 +1 +1 +9 +disabled\n"), out);
                ok("enable", "alice/k");
                ok("limit", "alice/k", "--none");
                ok("unlock", "alice/k");
                assertTrue(err.contains("not locked"));
                assertTrue(
                        ok("keys", "--json")
                                .matches("\\{\"client\":\"alice\",\"key\":\"k\".*\"perHour\":null,\"signatures\":1}\n"),
                        out);
                assertTrue(
                        ok("audit", "--json", "--key", "alice/k", "--digest", digest, "--since", "1h")
                                .matches("\\{.*\"key\":\"k\",\"action\":\"sign\",\"outcome\":\"signed\",\"digest\":\""
                                        + digest + "\".*}\n"),
                        out);
                ok("peer", "berlin", "AB".repeat(32));
                assertTrue(ok("peers").contains("berlin  " + "ab".repeat(32)));
                ok("peer", "berlin", "--remove");
                assertEquals("", ok("peers", "--json"));
                ok("rotate");
                ok("backup", "--out", file("backup"));
                ok("revoke", "alice");
                assertTrue(ok("clients").contains("alice   revoked"));
            }
            Path passphrase = Files.writeString(dir.resolve("passphrase"), "\ufeff" + PASSPHRASE + "\r\n");
            environment.keySet().removeIf(name -> name.endsWith("PASSPHRASE"));
            ok("--dir", file("new"), "restore", file("backup"), "--passphrase-file", passphrase.toString());

            try (SigningServer moved =
                    SigningServer.builder(dir.resolve("new")).listen(address).start()) {
                Independent.assertSigned(Curve.ED25519, key.publicKey(), message, key.sign(message));
                assertEquals(2, moved.admin().key("alice", "k").signatures());
            }
        }
    }

    @Test
    void audit_pagesAndFilters_andQuotesText() {
        try (Store store = Store.open(serverDir(), null)) {
            store.database().change(Scope.ALL, sql -> {
                for (int i = 1; i <= 2500; i++) {
                    AuditRow.Builder row = AuditRow.newBuilder()
                            .setMillis(i * 1000L)
                            .setClient("c" + i % 2)
                            .setAction("sign");
                    AuditTable.add(
                            sql, row, i == 7 ? AuditTable.REFUSED : AuditTable.SIGNED, i == 7 ? "\"\\\n\u00e9" : "");
                }
            });
        }
        assertEquals(2501, ok("audit").lines().count());
        assertEquals(1250, ok("audit", "--json", "--client", "c1").lines().count());
        assertEquals(1001, ok("audit", "--json", "--limit", "1001").lines().count());
        assertEquals(List.of("11", "12"), ids("--after", "10", "--limit", "2"));
        assertEquals(List.of("2499", "2500"), ids("--last", "2"));
        assertEquals(
                List.of("60", "61"), ids("--since", "1970-01-01T01:01:00+01:00", "--until", "1970-01-01T00:01:02Z"));
        assertTrue(
                ok("audit", "--json", "--outcome", "refused")
                        .endsWith("\"detail\":\"\\\"\\\\?\\u00e9\",\"source\":\"\",\"operator\":\"\"}\n"),
                out);
    }

    @Test
    void badInput_getsOneLineAndItsExitCode() throws Exception {
        ok("pin");
        fails(2, "Unmatched", "frobnicate");
        fails(2, "CLIENT", "revoke");
        fails(2, "No client is named bob", "revoke", "bob");
        fails(2, "not a valid client name", "invite", "../a\n\u001b[2J");
        fails(2, "No client can connect", "invite", "bob", "--address", "0.0.0.0:7443");
        fails(2, "CLIENT/KEY", "disable", "k");
        fails(2, "No key is named", "unlock", "bob/k");
        fails(2, "negative", "limit", "bob/k", "--per-hour", "-1");
        fails(2, "--per-hour N or --none", "limit", "bob/k");
        fails(2, "64 hex digits", "peer", "berlin", "abc");
        fails(2, "own pin", "peer", "berlin", ok("pin").strip());
        fails(2, "Unknown outcome", "audit", "--outcome", "signd");
        fails(2, "not a time", "audit", "--since", "2026-13-01");
        fails(2, "at least 1", "audit", "--limit", "0");
        fails(2, "not an address", "run", "--listen", "7443");
        fails(2, "not a duration", "run", "--idle-timeout", "5");
        fails(2, "no such file", "backup", "--out", file("missing/backup"));
        fails(2, "no such file", "restore", file("missing"));
        fails(
                7,
                "not a Halfkey server backup",
                "restore",
                serverDir().resolve("master.key").toString());
        fails(7, "in the way", "pin", "--dir", serverDir().resolve("master.key").toString());
        fails(2, "at least 1", "run", "--max-keys-per-client", "0");
        fails(2, "drain delay", "run", "--drain-delay", "999d");
        environment.put("HALFKEY_WORKERS", "0");
        fails(2, "workers must be at least 1", "run", "--listen", "127.0.0.1:0");
    }

    @Test
    void database_comesFromTheEnvironment_andItsPasswordIsNeverShown() {
        String url = Backend.POSTGRES.create();
        environment.put("HALFKEY_DB", url);
        environment.put("HALFKEY_DB_PASSWORD", "hunter2&%");
        ok("invite", "alice");
        assertTrue(ok("audit").contains("invite"));
        assertFalse(Files.exists(serverDir().resolve("halfkey.db")));

        fails(2, "rotate --stage", "rotate");
        fails(3, "does not exist", "keys", "--db", url.replace("/postgres?", "/absent?"));
        assertFalse(err.contains("hunter2"));
        fails(2, "jdbc:postgresql://HOST", "keys", "--db", "postgres://user:hunter2@127.0.0.1/x");
        assertFalse(err.contains("hunter2"));
        fails(2, "Unmatched", "keys", url + "&password=hunter2");
        assertFalse(err.contains("hunter2"));
    }

    @Test
    void run_printsItsAddress_andExitsCleanlyOnSigterm() throws Exception {
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "run")
                .redirectError(dir.resolve("log").toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("HALFKEY_"));
        builder.environment().putAll(environment);
        builder.environment().put("HALFKEY_LISTEN", "127.0.0.1:0");
        Process process = builder.start();
        try (BufferedReader lines = process.inputReader()) {
            String ready = lines.readLine();
            assertEquals(
                    "listening on " + Invitation.parse(ok("invite", "alice")).address(), ready);
            assertNotEquals("listening on 127.0.0.1:0", ready);
            assertTrue(Files.readString(dir.resolve("log")).contains("Made a new server in " + serverDir()));

            process.toHandle().destroy();

            assertEquals(0, process.waitFor());
            assertTrue(Files.readString(dir.resolve("log")).contains("Draining"));
        } finally {
            process.destroyForcibly();
        }
    }

    private List<String> ids(String... filters) {
        String[] args = Stream.concat(Stream.of("audit"), Stream.of(filters)).toArray(String[]::new);
        return ok(args).lines().skip(1).map(line -> line.split(" ", 2)[0]).toList();
    }
}
