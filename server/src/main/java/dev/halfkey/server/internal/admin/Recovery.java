package dev.halfkey.server.internal.admin;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.common.FileErrors;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.derive.DerivedKey;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.seal.SealedFormat;
import dev.halfkey.proto.server.BackupKey;
import dev.halfkey.proto.store.ClientBackup;
import dev.halfkey.proto.store.HeldGeneration;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.server.internal.runtime.ShareCache;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Rebuilds a whole private key from backups alone, for when the service itself can no longer be used. */
public final class Recovery {
    private static final int MAX_CLIENT_BACKUP_BYTES = 1 << 30;

    private final KeyRecord saved;
    private final KeyInfo key;

    /** The servers' shares by generation and server, so that two backups of one server count once. */
    private final Map<Generation, Map<ByteString, ServerShare>> shares = new HashMap<>();

    private boolean damaged;

    /** Finds a key in a client's backup. */
    public Recovery(String name, Path clientBackup, char[] passphrase) {
        Wire.checkName("key", name);
        saved = read(clientBackup, passphrase).getKeysList().stream()
                .filter(candidate -> candidate.getName().equals(name))
                .findFirst()
                .orElseThrow(() -> new SigningException(
                        ErrorCode.NOT_FOUND,
                        "The backup " + clientBackup + " has no key named " + name + ". Check the name."));
        key = Suites.read(saved.getKey());
    }

    /** Returns the key's description. */
    public KeyInfo key() {
        return key;
    }

    /** Takes the key's shares from a server's backup. */
    public void add(Path serverBackup, char[] passphrase) {
        BackupFile backup = BackupFile.open(serverBackup, passphrase);
        ByteString server = backup.head().getSecrets().getIdentity().getPublicKey();
        backup.forEach(chunk -> chunk.getKeysList().stream()
                .filter(found -> found.getKey().getId().equals(key.id())
                        && ShareCache.description(found.getKey()).equals(key.describe()))
                .forEach(found -> add(server, found)));
    }

    /** Returns the private key at a path, from the newest generation of which there are enough shares. */
    public Scalar privateKey(KeyPath path) {
        for (int i = saved.getGenerationsCount() - 1; i >= 0; i--) {
            HeldGeneration held = saved.getGenerations(i);
            List<ServerShare> servers = List.copyOf(
                    shares.getOrDefault(held.getGeneration(), Map.of()).values());
            ClientShare client = clientShare(held);
            Optional<Scalar> root =
                    servers.isEmpty() ? Optional.empty() : key.suite().recombine(key, client, servers);
            if (root.isPresent()) {
                return root.get()
                        .add(DerivedKey.of(client.publicKey(), client.chainCode(), path)
                                .tweak());
            }
        }
        if (damaged) {
            throw new SigningException(
                    ErrorCode.DAMAGED_STORE,
                    "A server's share of " + saved.getName()
                            + " was damaged when its backup was taken. Use a backup from before the damage.");
        }
        int needed = key.suite().sharesToRecover(key.roster()) - (key.roster().clientHoldsShare() ? 1 : 0);
        if (saved.getGenerationsList().stream().noneMatch(held -> shares.containsKey(held.getGeneration()))
                && !shares.isEmpty()) {
            throw new SigningException(
                    ErrorCode.STALE_SHARE,
                    "The backups hold different generations of " + saved.getName()
                            + ". Use backups that no refresh came between.");
        }
        throw Control.bad("The server backups hold too few shares of " + saved.getName() + ". Give backups of " + needed
                + " of its servers, taken since its last refresh.");
    }

    private void add(ByteString server, BackupKey found) {
        damaged |= !BackupFile.isWhole(found);
        found.getGenerationsList().stream()
                .filter(row -> !BackupFile.isDamaged(row))
                .forEach(row -> shares.computeIfAbsent(row.getGeneration(), unused -> new HashMap<>())
                        .put(
                                server,
                                ShareCache.decode(
                                        found.getKey(), key, row.getShare().toByteArray())));
    }

    private ClientShare clientShare(HeldGeneration held) {
        try {
            return key.suite().clientShare(key, held.getShare().toByteArray());
        } catch (Abort e) {
            throw SealedFormat.CLIENT_BACKUP.damaged("of " + saved.getName(), "holds an unreadable share");
        }
    }

    private static ClientBackup read(Path file, char[] passphrase) {
        try {
            if (Files.size(file) > MAX_CLIENT_BACKUP_BYTES) {
                throw SealedFormat.CLIENT_BACKUP.damaged(file.toString(), "is too large to be one");
            }
            byte[] sealed = Files.readAllBytes(file);
            return ClientBackup.parseFrom(SealedFormat.CLIENT_BACKUP.open(sealed, passphrase, file.toString()));
        } catch (InvalidProtocolBufferException e) {
            throw SealedFormat.CLIENT_BACKUP.damaged(file.toString(), "is damaged");
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.BAD_INPUT, "read", file, e);
        }
    }
}
