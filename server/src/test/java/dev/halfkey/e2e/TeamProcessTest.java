package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.P256;
import static dev.halfkey.e2e.Signing.assertSigns;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.seal.SealedFormat;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.store.ClientBackup;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.server.AuditEntry;
import dev.halfkey.server.AuditQuery;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Signature;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A team's use of one key, with both commands as real processes. */
@Tag("heavy")
@Timeout(900)
class TeamProcessTest {
    private static final List<String> USERS = List.of("ci1", "ci2", "ci3", "ci4", "ci5");
    private static final char[] PASSPHRASE = Rig.PASSPHRASE.toCharArray();

    @TempDir
    Path folder;

    private final Processes processes = new Processes();
    private final Map<String, SigningClient> clients = new HashMap<>();

    @AfterEach
    void stop() {
        clients.values().forEach(SigningClient::close);
        processes.close();
    }

    @Test
    void fiveUsersSign_andOneIsRemoved() throws Exception {
        Processes.ready(processes.launchServer(folder.resolve("server"), "127.0.0.1:0"));
        try (ServerAdmin admin = ServerAdmin.open(folder.resolve("server"))) {
            SigningKey key = enrol(admin, "alice").createKey("release", P256);
            Files.write(folder.resolve("message"), MESSAGE);
            for (String user : USERS) {
                enrol(admin, user);
                Files.writeString(folder.resolve(user + ".id"), halfkey(0, user, "identity"));
                String fingerprint = halfkey(0, "alice", "grant", "release", file(user + ".id"));
                assertEquals(key.fingerprint() + System.lineSeparator(), fingerprint);
                halfkey(0, user, "accept", "alice/release", "--fingerprint", fingerprint.strip());

                Signature verifier = Signature.getInstance("SHA256withECDSA");
                verifier.initVerify(key.publicKey());
                verifier.update(MESSAGE);
                assertTrue(
                        verifier.verify(Base64.getDecoder().decode(sign(0, user).strip())));
            }
            List<AuditEntry> signed =
                    admin.audit(AuditQuery.all().key("alice", "release").outcome("signed"));
            assertEquals(USERS, signed.stream().map(AuditEntry::client).toList());

            halfkey(4, "ci1", "delete", "release", "--yes");
            halfkey(4, "ci1", "grant", "release", file("ci2.id"));
            halfkey(4, "ci1", "ungrant", "release", "ci2");
            USERS.forEach(user -> assertSigns(clients.get(user).key("release")));
            admin.backup(folder.resolve("earlier"), PASSPHRASE);
            Map<Path, String> untouched = Signing.snapshot(folder.resolve("ci1"));

            halfkey(0, "alice", "ungrant", "release", "ci5");

            sign(4, "ci5");
            USERS.subList(0, 4).forEach(user -> assertSigns(clients.get(user).key("release")));
            assertSigns(key);
            assertEquals(untouched, Signing.snapshot(folder.resolve("ci1")));
            admin.backup(folder.resolve("later"), PASSPHRASE);
            clients.get("ci5").backup(folder.resolve("ci5.backup"), PASSPHRASE);
            assertEquals(0, recover("earlier"));
            assertEquals(2, recover("later"));
            assertFalse(Files.exists(folder.resolve("later.pem")));
            assertEquals(
                    List.of(true),
                    combinations("earlier").stream().filter(whole -> whole).toList());
            assertEquals(Collections.nCopies(5, false), combinations("later"));

            // The limit is the key's, and nothing that a user can do to its own sharing resets it.
            admin.limit("alice", "release", 1);
            halfkey(0, "ci1", "refresh", "release");
            sign(4, "ci1");
        }
    }

    /** Tries the removed user's share with every share in a server's backup, whatever sharing it is filed under. */
    private List<Boolean> combinations(String serverBackup) throws Exception {
        byte[] sealed = Files.readAllBytes(folder.resolve("ci5.backup"));
        KeyRecord saved = ClientBackup.parseFrom(SealedFormat.CLIENT_BACKUP.open(sealed, PASSPHRASE, "ci5.backup"))
                .getKeys(0);
        KeyInfo info = Suites.read(saved.getKey());
        ClientShare share = info.suite()
                .clientShare(info, saved.getGenerations(0).getShare().toByteArray());
        Path restored = folder.resolve(serverBackup + "-restored");
        ServerAdmin.restore(restored, null, folder.resolve(serverBackup), PASSPHRASE);
        List<Boolean> results = new ArrayList<>();
        try (Store store = Store.openExisting(restored, null)) {
            for (SharingRow sharing :
                    store.database().read(sql -> SharingTable.after(sql, SharingRow.getDefaultInstance(), 100))) {
                for (GenerationRow row : store.database().read(sql -> GenerationTable.of(sql, SharingId.of(sharing)))) {
                    ServerShare half =
                            info.suite().serverShare(info, store.vault().open(sharing, row));
                    results.add(
                            info.suite().recombine(info, share, List.of(half)).isPresent());
                }
            }
        }
        return results;
    }

    private int recover(String serverBackup) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(Processes.java(
                "dev.halfkey.server.internal.cli.Main",
                "recover",
                "release",
                "--client-backup",
                file("ci5.backup"),
                "--server-backup",
                file(serverBackup),
                "--out",
                file(serverBackup + ".pem")));
        builder.environment().put("HALFKEY_PASSPHRASE", Rig.PASSPHRASE);
        builder.environment().put("HALFKEY_SERVER_PASSPHRASE", Rig.PASSPHRASE);
        return builder.redirectError(ProcessBuilder.Redirect.INHERIT).start().waitFor();
    }

    private SigningClient enrol(ServerAdmin admin, String name) {
        SigningClient client = SigningClient.open(folder.resolve(name), PASSPHRASE);
        clients.put(name, client);
        client.enroll(admin.invite(name));
        return client;
    }

    private String sign(int status, String user) throws Exception {
        return halfkey(status, user, "sign", "release", file("message"));
    }

    private String halfkey(int status, String user, String... arguments) throws Exception {
        Process process = processes.client(List.of(), folder.resolve(user), arguments);
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertEquals(status, process.waitFor(), user + " " + List.of(arguments));
        return output;
    }

    private String file(String name) {
        return folder.resolve(name).toString();
    }
}
