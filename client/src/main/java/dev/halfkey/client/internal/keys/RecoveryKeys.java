package dev.halfkey.client.internal.keys;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.client.internal.servers.Servers;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.common.FileErrors;
import dev.halfkey.common.PrivateFiles;
import dev.halfkey.internal.protocol.Suite;
import dev.halfkey.internal.recovery.RecoveryPlan;
import dev.halfkey.internal.recovery.RecoveryPublicKey;
import dev.halfkey.internal.recovery.RecoverySecret;
import dev.halfkey.proto.store.HeldRecoveryKey;
import dev.halfkey.proto.store.KeyRecord;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/** Makes a home's recovery key, and extends it to the keys that the home already has. */
public final class RecoveryKeys {
    private final Home home;
    private final Servers servers;
    private final Keyring keyring;
    private final Lifecycle lifecycle;
    private final BackupSender sender;

    public RecoveryKeys(Home home, Servers servers, Keyring keyring, Lifecycle lifecycle, BackupSender sender) {
        this.home = home;
        this.servers = servers;
        this.keyring = keyring;
        this.lifecycle = lifecycle;
        this.sender = sender;
    }

    /** Returns what people call a recovery key. */
    public static String id(HeldRecoveryKey key) {
        return new RecoveryPublicKey(key.getPublicKey()).id();
    }

    /** Makes a recovery key. Its file is durable before the home uses it, so nothing is encrypted to a lost key. */
    public void create(Path file, boolean replace) {
        // A home that has no server is more likely a wrong path than a wish.
        servers.enrolled();
        home.checkWritable();
        home.locks().forHome(() -> {
            Optional<HeldRecoveryKey> present = replace ? Optional.empty() : home.recoveryKey();
            if (present.isPresent()) {
                throw new SigningException(
                        ErrorCode.ALREADY_EXISTS,
                        "This home has the recovery key " + id(present.get()) + " already, so no file was written."
                                + " Replacing it needs a plan for each key, which the servers' operators approve.");
            }
            try (RecoverySecret secret = RecoverySecret.generate(home.random())) {
                write(file, secret);
                home.setRecoveryKey(secret.forHome());
            }
            return true;
        });
    }

    /** Returns the home's recovery key, or says that there is none. */
    public HeldRecoveryKey required() {
        return home.recoveryKey()
                .orElseThrow(() -> new SigningException(
                        ErrorCode.NOT_FOUND,
                        "The home at " + home.location() + " has no recovery key. Make one first, with 'halfkey"
                                + " recovery-key --out FILE'. A file from a run that was cut short covers no key."));
    }

    /** Asks every server of this home to let its recovery key replace any other. */
    public RecoveryPlan plan() {
        return new RecoveryPlan(
                new RecoveryPublicKey(required().getPublicKey()),
                servers.enrolled().stream()
                        .map(server -> RecoveryPlan.requester(
                                server.getPin(),
                                server.getClientName(),
                                server.getIdentity().getPublicKey()))
                        .toList(),
                System.currentTimeMillis() + RecoveryPlan.LIFE.toMillis());
    }

    /**
     * Has a key's servers hold a backup for the home's recovery key. If that replaces another, it refreshes the key, so
     * that copies of the earlier backup hold a share that no longer signs.
     *
     * @return false if the key is gone
     */
    public boolean cover(String name, Call call, Function<Suite, Call> refreshCalls) {
        Optional<HeldKey> covered = home.locks().forKey(name, call.nanosLeft(), () -> {
            Optional<HeldKey> key = keyring.reread(name);
            try {
                key = key.isPresent() ? keyring.settle(key.get(), call) : key;
                return key.isPresent() ? Optional.of(send(key.get(), call)) : key;
            } catch (Failure failure) {
                throw key.map(known -> known.explain(failure)).orElseGet(failure::toException);
            }
        });
        if (covered.isPresent() && covered.get().stored().getRecoveryKeyReplaced()) {
            lifecycle.refresh(
                    name, false, refreshCalls.apply(covered.get().info().suite()));
            lifecycle.amend(name, KeyRecord.Builder::clearRecoveryKeyReplaced);
        }
        return covered.isPresent();
    }

    private HeldKey send(HeldKey key, Call call) throws Failure {
        HeldRecoveryKey wanted = required();
        KeyRecord stored = key.stored();
        KeyRecord.Builder next = sender.send(key, wanted, call);
        if (stored.hasRecoveryKey() && !stored.getRecoveryKey().getPublicKey().equals(wanted.getPublicKey())) {
            next.setRecoveryKeyReplaced(true);
        }
        return next.build().equals(stored) ? key : keyring.store(next);
    }

    private static void write(Path file, RecoverySecret secret) {
        try {
            PrivateFiles.create(file, secret.text().getBytes(StandardCharsets.US_ASCII));
        } catch (FileAlreadyExistsException e) {
            throw new SigningException(
                    ErrorCode.ALREADY_EXISTS,
                    file + " exists, and may be an earlier recovery key. Choose another file name.",
                    e);
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.BAD_INPUT, "write", file, e);
        }
    }
}
