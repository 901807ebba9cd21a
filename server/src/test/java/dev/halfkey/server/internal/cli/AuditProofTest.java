package dev.halfkey.server.internal.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.server.testing.Waiting;
import dev.halfkey.shaded.jackson.jr.ob.JSON;
import dev.halfkey.testing.Releases;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AuditProofTest extends Shell {
    private static final String COLUMNS = "at, client, key_name, key_id, action, outcome, digest, key_path, detail,"
            + " ordinal, creator, source, operator_name, origin, chain, previous_id, previous_tag, earlier, tag";

    private String url;

    @ParameterizedTest
    @EnumSource
    void verify_namesThePlaceOfEveryKindOfEdit(Backend backend) {
        start(backend, 6);
        assertEquals("Entries verified: 6. The last is 6.\n", ok("audit", "--verify"));
        edit("CREATE TABLE saved AS SELECT * FROM audit");

        for (String column : List.of(
                "client",
                "key_name",
                "action",
                "outcome",
                "key_path",
                "detail",
                "creator",
                "source",
                "operator_name")) {
            caught("Entry 3 was changed", "UPDATE audit SET " + column + " = 'x' WHERE id = 3");
        }
        for (String column : List.of("at", "ordinal", "origin")) {
            caught("Entry 3 was changed", "UPDATE audit SET " + column + " = 1 WHERE id = 3");
        }
        caught("Entry 3 was changed", "UPDATE audit SET digest = tag WHERE id = 3");
        caught("Entry 3 was changed", "UPDATE audit SET key_id = tag WHERE id = 3");
        caught("Entry 1 is missing", "DELETE FROM audit WHERE id = 1");
        caught("Entry 4 is missing, and perhaps others after entry 2", "DELETE FROM audit WHERE id IN (3, 4)");
        caught("Entry 6 is missing", "DELETE FROM audit WHERE id = 6");
        caught("Entry 6 is missing", "DELETE FROM audit");
        caught("Entry 7 was changed, moved or added", copy("7", "id = 6"));
        caught("Entry -1 was changed, moved or added", copy("-1", "id = 6"));
        caught("Entry 2 was changed, moved", "DELETE FROM audit WHERE id IN (2, 3)", copy("5 - id", "id IN (2, 3)"));
        ok("audit", "--verify");
        caught(
                "where the log ends, after entry 5",
                "DELETE FROM audit WHERE id = 6",
                "UPDATE audit_heads SET last_id = 5, last_tag = (SELECT previous_tag FROM saved WHERE id = 6)");
        ok("peer", "berlin", "11".repeat(32));
        fails(7, "where the log ends was changed before entry", "audit", "--verify");
    }

    @Test
    void storeWithoutItsProof_doesNotPassForAnUpgrade() {
        start(Backend.SQLITE, 3);
        edit("DELETE FROM audit_heads", "UPDATE audit SET tag = NULL", "UPDATE clients SET tag = NULL");

        fails(7, "Entry 1 was changed", "audit", "--verify");
        fails(7, "proof of the audit log was removed", "invite", "bob");
        ok("audit", "--accept-changes");
        assertTrue(ok("audit", "--verify").contains("--accept-changes: 3."), out);
        assertTrue(ok("clients").contains("revoked"), out);
    }

    @Test
    void firstRelease_isTakenAsFoundOnce() throws IOException {
        Files.createDirectory(serverDir());
        for (Path file : Releases.children(Releases.all().get(0).resolve("stored/s0"))) {
            Files.copy(file, serverDir().resolve(file.getFileName()));
        }
        assertTrue(ok("audit", "--verify").contains("taken as found"), out);

        edit("DELETE FROM audit_heads");
        fails(7, "where the log ends", "audit", "--verify");
    }

    @ParameterizedTest
    @EnumSource
    void proofAndCheckpoints_outlivePruningRotationAndRestores(Backend backend) throws IOException {
        start(backend, 1500);
        ok("peer", "berlin", "11".repeat(32));
        Files.writeString(dir.resolve("checkpoints"), ok("audit", "--checkpoint"));
        ok("backup", "--out", file("early"));
        fails(2, "last hour", "audit", "--prune-before", "59m");
        ok("audit", "--prune-before", "1970-01-01T00:20:01Z");
        assertEquals("Entries pruned: 1200.\n", err);
        ok("rotate", "--stage");
        ok("rotate");
        ok("backup", "--out", file("late"));

        ok("restore", file("early"));
        ok("audit", "--verify", "--against", file("checkpoints"));
        assertEquals("", ok("audit", "--json", "--until", "1970-01-01T00:20:01Z"));
        moveTo(backend);
        ok("restore", file("late"));
        assertFalse(ok("audit", "--verify", "--against", file("checkpoints")).contains("found"), out);

        edit("DELETE FROM audit_start");
        fails(7, "differ from the checkpoint", "audit", "--verify", "--against", file("checkpoints"));
    }

    @Test
    void pruningAndRestoring_hideNoEdit() {
        start(Backend.SQLITE, 3);
        edit("DELETE FROM audit WHERE id = 2", "UPDATE keys SET per_hour = 9");

        fails(7, "Entry 2 is missing", "audit", "--prune-before", "2h");
        fails(7, "keep the older backups", "backup", "--out", file("backup"));
        moveTo(Backend.SQLITE);
        ok("restore", file("backup"));
        fails(7, "when it was backed up. Entry 2 is missing", "audit", "--verify");
        fails(7, "row for the key alice/k", "enable", "alice/k");
        ok("audit", "--accept-changes");
        ok("audit", "--verify");
    }

    @Test
    void databaseThatWasPutBackWhole_failsOnlyAgainstACheckpoint() throws IOException {
        start(Backend.SQLITE, 3);
        edit("CREATE TABLE saved AS SELECT * FROM audit_heads");
        start(Backend.SQLITE, 2);
        Files.writeString(dir.resolve("checkpoints"), ok("audit", "--checkpoint"));
        edit(
                "DELETE FROM audit WHERE id > 3",
                "DELETE FROM audit_heads",
                "INSERT INTO audit_heads SELECT * FROM saved");

        ok("audit", "--verify");
        fails(7, "after entry 3 are missing", "audit", "--verify", "--against", file("checkpoints"));
    }

    @Test
    void export_isCheckedWithOnlyThePin() throws Exception {
        start(Backend.SQLITE, 3);
        String checkpoints = ok("audit", "--checkpoint");
        ok("audit", "--prune-before", "1970-01-01T00:00:02Z");
        ok("limit", "alice/k", "--per-hour", "5");
        String latest = ok("audit", "--export", file("export"));
        fails(2, "exists", "audit", "--export", file("export"));
        List<String> lines = Files.readAllLines(dir.resolve("export"));
        assertEquals(ok("audit", "--json").lines().toList(), lines);
        assertTrue(lines.get(3).endsWith("\"operator\":\"" + System.getProperty("user.name") + "\"}"), lines.get(3));
        String pin = ok("pin").strip();
        assertTrue(isSignedBy(pin, latest));
        Files.writeString(dir.resolve("checkpoints"), checkpoints + latest);
        environment.put("HALFKEY_DIR", file("none"));
        String[] check = {"audit", "--verify", "--file", file("export"), "--against", file("checkpoints"), "--pin", pin
        };

        assertEquals("Entries verified: 4. The last is 5.\n", ok(check));
        Files.writeString(dir.resolve("export"), String.join("\r\n", lines), StandardCharsets.UTF_16);
        ok(check);
        Map<String, Consumer<List<String>>> edits = Map.of(
                "after entry 4 are missing", copy -> copy.remove(3),
                "after entry 1 and up to entry 3", copy -> copy.remove(0),
                "after entry 3 and up to entry 5",
                        copy -> copy.set(3, copy.get(3).replace("5 per", "6 per")),
                "Entry 3 is out of order", copy -> Collections.swap(copy, 1, 2),
                "No checkpoint covers", copy -> copy.add(copy.get(3).replace("\"id\":5", "\"id\":6")),
                "item number 1", copy -> copy.set(0, copy.get(0).replace("{", "{\"note\":\"\",")),
                "item number 2", copy -> copy.set(1, copy.get(1).replace("{", "{\"client\":\"x\",")));
        for (var edit : edits.entrySet()) {
            List<String> copy = new ArrayList<>(lines);
            edit.getValue().accept(copy);
            Files.write(dir.resolve("export"), copy);
            fails(7, edit.getKey(), check);
        }
        Files.writeString(dir.resolve("checkpoints"), latest.replace("\"last\":5", "\"last\":4"));
        fails(7, "Checkpoint number 1 was changed", check);
        Files.writeString(dir.resolve("checkpoints"), "");
        fails(2, "Checkpoint number 1 is missing", check);
        fails(2, "alone", "audit", "--verify", "--client", "alice");
        assertFalse(Files.exists(dir.resolve("none")));
    }

    @Test
    void follow_printsEachNewMatchOnce() throws InterruptedException {
        start(Backend.SQLITE, 3);
        StringWriter printed = new StringWriter();
        String[] follow = {"audit", "--follow", "--json", "--last", "1", "--client", "alice"};
        Thread follower = new Thread(
                () -> Main.execute(follow, environment, new PrintWriter(printed), new PrintWriter(new StringWriter())));
        follower.start();
        try {
            Waiting.until(() -> printed.toString().contains("\"id\":3"));
            ok("invite", "bob");
            ok("revoke", "alice");
            Waiting.until(() -> printed.toString().contains("\"id\":5"));
        } finally {
            follower.interrupt();
            follower.join();
        }
        assertEquals(2, printed.toString().lines().count());
    }

    @Test
    @Tag("heavy")
    void millionRows_areVerifiedInASmallHeap() throws Exception {
        start(Backend.SQLITE, 1_000_000);
        edit(
                "CREATE TABLE saved AS SELECT * FROM audit WHERE id IN (500000, 500001)",
                "UPDATE audit SET client = 'x' WHERE id = 100000",
                "DELETE FROM audit WHERE id IN (500000, 500001, 999990)",
                copy("1000001 - id", "TRUE"),
                copy("1000001", "id = 500000"));

        Process verify = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx32m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "audit",
                        "--verify",
                        "--dir",
                        serverDir().toString())
                .redirectErrorStream(true)
                .redirectOutput(dir.resolve("said").toFile())
                .start();
        try {
            assertTrue(verify.waitFor(10, TimeUnit.MINUTES));
        } finally {
            verify.destroyForcibly();
        }
        String said = Files.readString(dir.resolve("said"));
        assertEquals(7, verify.exitValue(), said);
        for (String place : List.of("100000 was changed", "500000 was changed", "999990 is missing", "1000001 was")) {
            assertTrue(said.contains("Entry " + place), said);
        }
    }

    /** Makes a server with the key alice/k if there is none, and adds rows that are a second apart from 1970 on. */
    private void start(Backend backend, int rows) {
        boolean isNew = Files.notExists(serverDir());
        if (isNew) {
            useDatabase(backend);
        }
        try (Store store = Store.open(serverDir(), url)) {
            if (isNew) {
                Rows.addKey(store, "k");
            }
            store.database().change(Scope.ALL, sql -> {
                for (long second = 1; second <= rows; second++) {
                    AuditRow.Builder row = AuditRow.newBuilder()
                            .setMillis(second * 1000)
                            .setAction("sign")
                            .setClient("alice");
                    AuditTable.add(sql, row, AuditTable.REFUSED, "Refusé");
                }
            });
        }
    }

    private void useDatabase(Backend backend) {
        url = backend.create();
        environment.put("HALFKEY_DB", url);
    }

    private void moveTo(Backend backend) {
        useDatabase(backend);
        environment.put("HALFKEY_DIR", file("moved"));
    }

    private void edit(String... statements) {
        Backend.execute(Path.of(environment.get("HALFKEY_DIR")), url, statements);
    }

    private String copy(String id, String condition) {
        return "INSERT INTO audit (id, " + COLUMNS + ") " + (url == null ? "" : "OVERRIDING SYSTEM VALUE ") + "SELECT "
                + id + ", " + COLUMNS + " FROM saved WHERE " + condition;
    }

    private void caught(String words, String... statements) {
        edit(statements);
        fails(7, words, "audit", "--verify");
        edit("DELETE FROM audit", copy("id", "TRUE"));
    }

    /** Follows the manual, with the JDK's Ed25519. */
    private static boolean isSignedBy(String pin, String checkpoint) throws Exception {
        Map<String, Object> members = JSON.std.mapFrom(checkpoint);
        Signature signature = Signature.getInstance("Ed25519", "SunEC");
        signature.initVerify(KeyFactory.getInstance("Ed25519", "SunEC")
                .generatePublic(new X509EncodedKeySpec(HexFormat.of().parseHex("302a300506032b6570032100" + pin))));
        signature.update("halfkey audit checkpoint\n".getBytes(StandardCharsets.US_ASCII));
        for (String name : List.of("pin", "time", "after", "after_hash", "last", "last_hash", "found")) {
            signature.update((members.get(name) + "\n").getBytes(StandardCharsets.US_ASCII));
        }
        return signature.verify(HexFormat.of().parseHex((String) members.get("signature")));
    }
}
