package dev.halfkey.server.internal.admin;

import dev.halfkey.ErrorCode;
import dev.halfkey.internal.seal.SealingKey;
import dev.halfkey.proto.server.BackupChunk;
import dev.halfkey.proto.server.BackupHead;
import dev.halfkey.proto.server.BackupKey;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.KeyRow;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.PrivateFiles;
import dev.halfkey.server.internal.store.Scope;
import dev.halfkey.server.internal.store.Settings;
import dev.halfkey.server.internal.store.Sql;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.shaded.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** Writes all that a new machine needs, as it was at one instant, without holding up the server. */
public final class Backup {
    private final Store store;
    private long keys;

    private Backup(Store store) {
        this.store = store;
    }

    /** Writes the file, and returns how many keys it holds. */
    public static long write(Store store, Path file, char[] passphrase) {
        Backup backup = new Backup(store);
        try {
            if (!BackupFile.isReplaceable(file)) {
                throw Control.bad(file + " exists and is not a server backup. Choose another file.");
            }
            PrivateFiles.replace(file, out -> store.database().snapshot(sql -> backup.stream(sql, out, passphrase)));
        } catch (IOException e) {
            throw PrivateFiles.failure(ErrorCode.BAD_INPUT, "write", file, e);
        } catch (UncheckedIOException e) {
            throw PrivateFiles.failure(ErrorCode.BAD_INPUT, "write", file, new IOException(e.getMessage(), e));
        }
        store.database().change(Scope.of(""), sql -> Control.record(sql, "backup", "", "keys: " + backup.keys));
        return backup.keys;
    }

    /** The order is the one in which a restore is safe to interrupt: refusals come before what they refuse. */
    private long stream(Sql sql, OutputStream out, char[] passphrase) {
        BackupHead head = BackupHead.newBuilder()
                .setAddress(Settings.get(sql, Settings.ADDRESS).orElse(""))
                .setCreatedMillis(sql.now())
                .setSecrets(store.keyFile().read())
                .setChunkKey(store.randomBytes(SealingKey.LENGTH))
                .build();
        BackupFile.Writer writer = new BackupFile.Writer(out, head, passphrase, store.random());
        writer.add(BackupChunk.newBuilder().addAllClients(ClientTable.all(sql)).addAllPeers(ClientTable.peers(sql)));
        Pages.fences(sql, page -> writer.add(BackupChunk.newBuilder().addAllFences(page)));
        Pages.keys(sql, page -> {
            BackupChunk.Builder chunk = BackupChunk.newBuilder();
            page.forEach(key -> chunk.addKeys(opened(sql, key)));
            writer.add(chunk);
        });
        Pages.audit(sql, page -> writer.add(BackupChunk.newBuilder().addAllAudit(page)));
        writer.add(BackupChunk.newBuilder().setLast(true));
        return keys;
    }

    /** Opening every share proves that the backup is usable, and frees it from later rotations. */
    private BackupKey opened(Sql sql, KeyRow key) {
        keys += key.getDeleted() ? 0 : 1;
        BackupKey.Builder saved = BackupKey.newBuilder().setKey(key);
        for (GenerationRow row : GenerationTable.of(sql, KeyId.of(key))) {
            saved.addGenerations(row.toBuilder()
                    .clearMasterKeyId()
                    .setShare(UnsafeByteOperations.unsafeWrap(store.vault().open(key, row))));
        }
        return saved.build();
    }
}
