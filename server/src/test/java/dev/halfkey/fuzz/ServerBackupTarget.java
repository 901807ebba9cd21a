package dev.halfkey.fuzz;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.seal.SealingKey;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.BackupChunk;
import dev.halfkey.proto.server.BackupHead;
import dev.halfkey.proto.server.BackupKey;
import dev.halfkey.proto.server.ClientRow;
import dev.halfkey.proto.server.FenceRow;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.server.PeerRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.internal.runtime.ShareCache;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.MasterKeyFile;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A server's backup, restored twice into a new store so that it also meets itself, and then read back. */
final class ServerBackupTarget implements Target {
    private final Path empty;
    private final Path dir;
    private final Path backup;
    private final BackupHead head;
    private final List<BackupChunk> chunks = new ArrayList<>();

    ServerBackupTarget(Path folder) throws Exception {
        empty = folder.resolve("empty");
        dir = folder.resolve("server");
        backup = folder.resolve("backup");
        Store.open(empty, null).close();
        head = BackupHead.newBuilder()
                .setSecrets(new MasterKeyFile(empty).read())
                .setChunkKey(Fixtures.randomBytes(SealingKey.LENGTH))
                .setAddress("127.0.0.1:7443")
                .build();
        for (Simulation key : Fixtures.keys()) {
            chunks.add(chunk(key));
        }
    }

    @Override
    public void run(Input input) throws Exception {
        BackupChunk genuine = input.pick(chunks);
        boolean intact = input.isEmpty();
        byte[] chunk = new SealingKey(head.getChunkKey().toByteArray())
                .seal(input.edit(genuine.toByteString()).toByteArray(), new byte[Long.BYTES], Fixtures.RANDOM);
        ByteString file = Fixtures.withLength(Fixtures.sealed('D', head.toByteString(), input));
        Files.write(
                backup,
                input.edit(file.concat(Fixtures.withLength(ByteString.copyFrom(chunk))))
                        .toByteArray());
        Fixtures.deleteTree(dir);
        Files.createDirectories(dir);
        for (String name : List.of("master.key", "halfkey.db")) {
            Files.copy(empty.resolve(name), dir.resolve(name));
        }
        assertTrue(Fixtures.accepted(this::restoreAndRead) || !intact);
    }

    private void restoreAndRead() {
        for (int i = 0; i < 2; i++) {
            ServerAdmin.restore(dir, null, backup, Fixtures.PASSPHRASE.toCharArray());
        }
        try (ServerAdmin admin = ServerAdmin.open(dir)) {
            admin.clients();
            admin.peers();
            admin.audit();
            admin.keys();
        }
        try (Store store = Store.open(dir, null)) {
            for (SharingRow key :
                    store.database().read(sql -> SharingTable.after(sql, SharingRow.getDefaultInstance(), 16))) {
                for (GenerationRow row : store.database().read(sql -> GenerationTable.of(sql, SharingId.of(key)))) {
                    ShareCache.decode(key, ShareCache.info(key), store.vault().open(key, row));
                }
            }
        }
    }

    private static BackupChunk chunk(Simulation key) {
        Generation generation = key.context(Roster.BOB).generation();
        KeyRef fenced = KeyRef.newBuilder()
                .setKeyId(key.key().id())
                .setGeneration(generation.toBuilder().setId(Fixtures.randomBytes(16)))
                .build();
        return BackupChunk.newBuilder()
                .addClients(ClientRow.newBuilder().setName("alice").setPin(Fixtures.randomBytes(32)))
                .addPeers(PeerRow.newBuilder().setName("peer").setPin(Fixtures.randomBytes(32)))
                .addFences(FenceRow.newBuilder().setClient("alice").setKey(fenced))
                .addKeys(BackupKey.newBuilder()
                        .setKey(SharingRow.newBuilder()
                                .setClient("alice")
                                .setId(key.key().id())
                                .setName("k")
                                .setDescription(key.key().describe().toByteString())
                                .setPublicKey(ByteString.copyFrom(
                                        key.clientShare().publicKey().encode()))
                                .setControls(KeyControls.newBuilder().setSignatures(1)))
                        .addGenerations(GenerationRow.newBuilder()
                                .setGeneration(generation)
                                .setPosition(1)
                                .setShare(ByteString.copyFrom(
                                        key.serverShare(Roster.BOB).encode()))))
                .addAudit(AuditRow.newBuilder()
                        .setMillis(1)
                        .setClient("alice")
                        .setAction("sign")
                        .setOutcome("signed"))
                .setLast(true)
                .build();
    }
}
