package dev.halfkey.server;

import dev.halfkey.SigningException;
import dev.halfkey.server.internal.admin.AuditExport;
import dev.halfkey.server.internal.admin.AuditProof;
import dev.halfkey.server.internal.admin.Backup;
import dev.halfkey.server.internal.admin.BackupFile;
import dev.halfkey.server.internal.admin.BanControl;
import dev.halfkey.server.internal.admin.Control;
import dev.halfkey.server.internal.admin.IdentityReplacement;
import dev.halfkey.server.internal.admin.Ownership;
import dev.halfkey.server.internal.admin.PeerReplacement;
import dev.halfkey.server.internal.admin.PlanControl;
import dev.halfkey.server.internal.admin.PolicyControl;
import dev.halfkey.server.internal.admin.RecoveryControl;
import dev.halfkey.server.internal.admin.Restore;
import dev.halfkey.server.internal.admin.Rotation;
import dev.halfkey.server.internal.database.StoreFailure;
import dev.halfkey.server.internal.store.MasterKeyFile;
import dev.halfkey.server.internal.store.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An operator's controls. They act on the database, so they work from any process, whether or not a server runs, and
 * every node heeds them from its next request. Changes are audited. Thread-safe; failures are {@link SigningException}.
 */
public final class ServerAdmin implements AutoCloseable {
    private final Store store;
    private final boolean ownsStore;
    private final Control control;
    private final Listings listings;
    private final KeyListings keys;

    ServerAdmin(Store store, boolean ownsStore) {
        this.store = store;
        this.ownsStore = ownsStore;
        this.control = new Control(store);
        this.listings = new Listings(store.database());
        this.keys = new KeyListings(store);
    }

    /** Opens a server's folder with its SQLite database, and makes them on first use. */
    public static ServerAdmin open(Path dir) {
        return open(dir, null);
    }

    /** Opens a server's folder with a PostgreSQL database, or with SQLite if the URL is null. */
    public static ServerAdmin open(Path dir, @Nullable String jdbcUrl) {
        return open(dir, jdbcUrl, null);
    }

    /** Opens a folder whose {@code master.key} a source protects, or whose file is plain if the source is null. */
    public static ServerAdmin open(Path dir, @Nullable String jdbcUrl, @Nullable MasterKeySource source) {
        MasterKeyFile keyFile = new MasterKeyFile(dir, OwnKeySource.protectionOf(source));
        return new ServerAdmin(Store.openForAdmin(keyFile, jdbcUrl), true);
    }

    /**
     * Restores a backup into a new folder, or merges it into the same server's. Newer generations, locks, strikes and
     * revocations that it finds there stay. If it is cut short, no server starts and no backup is taken until
     * it is called again.
     *
     * @param jdbcUrl null for SQLite
     * @return a line for each thing that the operator should know, such as a key that kept a newer generation
     */
    public static List<String> restore(Path dir, @Nullable String jdbcUrl, Path file, char[] passphrase) {
        return restore(dir, jdbcUrl, file, passphrase, null);
    }

    /**
     * Restores into a folder whose {@code master.key} a source protects, or is to protect. The backup of a server with
     * a protected file needs a source to go into a new folder, though not the same one.
     */
    public static List<String> restore(
            Path dir, @Nullable String jdbcUrl, Path file, char[] passphrase, @Nullable MasterKeySource source) {
        MasterKeyFile keyFile = new MasterKeyFile(dir, OwnKeySource.protectionOf(source));
        return Restore.run(keyFile, jdbcUrl, BackupFile.open(file, passphrase)).notes();
    }

    /**
     * Restores a backup under a new identity and master key, into a new folder and an empty database. Every key keeps
     * its public key. Peers then need {@link #replacePeer}, and clients a new token. If it is cut short, call it again.
     *
     * @return notes, as from {@link #restore}
     */
    public static List<String> replaceIdentity(
            Path dir, @Nullable String jdbcUrl, Path file, char[] passphrase, @Nullable MasterKeySource source) {
        MasterKeyFile keyFile = new MasterKeyFile(dir, OwnKeySource.protectionOf(source));
        return IdentityReplacement.run(keyFile, jdbcUrl, BackupFile.open(file, passphrase))
                .notes();
    }

    /** Returns the server's public key in hex, by which clients and peers know it. */
    public String pin() {
        return store.identity().pin().toString();
    }

    /** Returns the address where a node last listened, which tokens hold unless told otherwise. */
    public String lastAddress() {
        return call(control::lastAddress);
    }

    /**
     * Returns a one-time token that works for 24 hours. If the client exists, using the token replaces its TLS key,
     * lifts any revocation and keeps its keys.
     */
    public String invite(String client) {
        return invite(client, lastAddress());
    }

    /** Returns a token for a client that reaches the server at this {@code HOST:PORT}. */
    public String invite(String client, String address) {
        return invite(client, address, Control.TOKEN_LIFE);
    }

    /** Returns a token that works for a chosen time, of at most 30 days. */
    public String invite(String client, String address, Duration life) {
        return call(() -> control.invite(client, address, life));
    }

    /** Refuses all of a client's requests and cancels its tokens. Its keys stay. */
    public void revoke(String client) {
        run(() -> control.revoke(client));
    }

    /** Freezes a key: it cannot sign, and its client cannot refresh, retire or delete it. */
    public void disable(String client, String key) {
        run(() -> control.setDisabled(client, key, true));
    }

    /** Undoes {@link #disable}. */
    public void enable(String client, String key) {
        run(() -> control.setDisabled(client, key, false));
    }

    /**
     * Lifts the lock that a failed check set. A Lindell key is unlocked only while its failures can have leaked at most
     * 24 bits of the server's share, and at most three times. It then signs only after a refresh.
     */
    public void unlock(String client, String key) {
        run(() -> control.unlock(client, key));
    }

    /** Allows a key at most so many signatures in any hour, counting those already made. Zero allows none. */
    public void limit(String client, String key, long perHour) {
        run(() -> control.limit(client, key, perHour));
    }

    /** Undoes {@link #limit}. */
    public void removeLimit(String client, String key) {
        run(() -> control.removeLimit(client, key));
    }

    /**
     * Removes one of a key's {@link KeyStatus#watermarks}, so that it can sign for that chain from any height. On a
     * chain that goes on, that allows double signing.
     */
    public void forgetChain(String client, String key, String chainId) {
        run(() -> control.forgetChain(client, key, chainId));
    }

    /**
     * Makes a user who has accepted a key its owner, under whose name the key is known from then on. The former owner
     * stays a user, and grants that were not accepted end. If it is revoked, the others wait for confirmation.
     */
    public void setOwner(String client, String key, String user) {
        run(() -> new Ownership(control.store()).setOwner(client, key, user));
    }

    /**
     * Makes a key's owner wait this long between asking for its deletion and getting it. Zero removes the waiting
     * period. Either cancels a deletion that was asked for.
     */
    public void delayDeletion(String client, String key, Duration delay) {
        run(() -> new Ownership(control.store()).delayDeletion(client, key, delay));
    }

    /**
     * Has the server give the key's owner its share of each generation, encrypted to the key's recovery key, which must
     * have this id. The owner can then rebuild the whole key without the server, and so beyond all its controls.
     */
    public void escrow(String client, String key, String recoveryKeyId) {
        run(() -> new RecoveryControl(control.store()).escrow(client, key, recoveryKeyId));
    }

    /** Stops {@link #escrow} for later generations. It cannot take back a share that the client has. */
    public void endEscrow(String client, String key) {
        run(() -> new RecoveryControl(control.store()).endEscrow(client, key));
    }

    /**
     * Returns what {@link #approvePlan} would allow, as text for the operator. It changes nothing, and fails as that
     * would.
     */
    public String describePlan(String plan) {
        return call(() -> new PlanControl(store).describe(plan));
    }

    /**
     * Lets the client that a plan names reshare or grant its key, or replace its recovery key, until the plan expires.
     * A plan can hand the whole key to others, and a thief of the client can write one, so confirm it with the user
     * first.
     *
     * @param plan the text of the plan's file
     */
    public void approvePlan(String plan) {
        run(() -> new PlanControl(store).approve(plan));
    }

    /**
     * Puts a policy file in force, in place of any other. It needs the optional dependencies {@code dev.cel:cel} and
     * {@code org.snakeyaml:snakeyaml-engine}, here and on every node. A node that lacks them refuses to sign.
     *
     * @param text the file's YAML
     * @throws SigningException with {@code BAD_INPUT} and the line of a fault. The old policy then stays.
     */
    public void setPolicy(String text) {
        run(() -> new PolicyControl(store.database()).set(text));
    }

    /** Undoes {@link #setPolicy}. A {@link SigningPolicy} stays in force. */
    public void removePolicy() {
        run(new PolicyControl(store.database())::remove);
    }

    /** Returns the text of the policy file, if one is set. */
    public Optional<String> policy() {
        return call(new PolicyControl(store.database())::text);
    }

    /** Says how the policy file would decide a request. It signs and counts nothing, and makes no other check. */
    public PolicyTrial.Result dryRun(PolicyTrial trial) {
        return call(() -> trial.run(store.database()));
    }

    /** Lets clients create keys that this server shares with another, whose {@link #pin} this is. */
    public void peer(String name, String pin) {
        run(() -> control.peer(name, pin));
    }

    /** Gives a peer's place in every key to its new identity, and refuses the former one for good. */
    public void replacePeer(String name, String pin, String formerPin) {
        run(() -> new PeerReplacement(store).replace(name, pin, formerPin));
    }

    /** Undoes {@link #peer} for new keys. Existing keys keep their servers. */
    public void removePeer(String name) {
        run(() -> control.removePeer(name));
    }

    /** Returns the peers' pins by name. */
    public Map<String, String> peers() {
        return call(listings::peers);
    }

    /** Lists the peers that failed a check and have not been unbanned since, oldest first. */
    public List<PeerBan> bans() {
        return call(listings::bans);
    }

    /** Lifts the ban of the peer with this name or pin. */
    public void unban(String peer) {
        run(() -> new BanControl(control.store()).lift(peer));
    }

    /** Lists the enrolled clients by name. */
    public List<ClientStatus> clients() {
        return call(listings::clients);
    }

    /** Lists the keys by client and name. */
    public List<KeyStatus> keys() {
        return call(keys::keys);
    }

    /** Finds one key. */
    public KeyStatus key(String client, String key) {
        return call(() -> keys.key(client, key));
    }

    /** Returns the whole audit log, oldest first. Page through a long one with {@link #audit(AuditQuery)}. */
    public List<AuditEntry> audit() {
        return audit(AuditQuery.all());
    }

    /** Returns the entries that match, oldest first. */
    public List<AuditEntry> audit(AuditQuery query) {
        return call(() -> listings.audit(query.filters, query.count, query.last));
    }

    /**
     * Checks that nobody without the master key has changed, removed, added or reordered entries of the audit log, or
     * rows of the clients, tokens, peers and keys. It holds up no signature, and its memory does not grow with the log.
     *
     * @throws SigningException with {@code DAMAGED_STORE}, naming the first few places
     */
    public AuditSummary verifyAudit() {
        return summary(call(() -> new AuditProof(store).verify(null)));
    }

    /**
     * Does the same, and also checks that the log still holds what it held at earlier checkpoints. Only this shows that
     * the whole database was put back.
     *
     * @param checkpoints one or more results of {@link #checkpointAudit}, a line each
     */
    public AuditSummary verifyAudit(String checkpoints) {
        return summary(call(() -> new AuditProof(store).verify(checkpoints)));
    }

    /** Verifies the log, and returns a signed line of JSON that says what it holds. Keep it outside the database. */
    public String checkpointAudit() {
        return call(new AuditProof(store)::checkpoint);
    }

    /** Does the same, and writes the entries that the checkpoint covers to a new file, as lines of JSON. */
    public String exportAudit(Path file) {
        return call(() -> new AuditProof(store).export(file));
    }

    /**
     * Checks that an export holds exactly the entries up to the latest of some checkpoints. It needs no server.
     *
     * @param pin the server's {@link #pin}, from a source that the auditor trusts
     * @throws SigningException with {@code DAMAGED_STORE} if it does not
     */
    public static AuditSummary verifyAuditExport(Path file, String checkpoints, String pin) {
        return summary(AuditExport.verify(file, checkpoints, pin));
    }

    /**
     * Deletes the oldest entries, up to the first one from this time on, and counts them. The rest still verifies.
     *
     * @param before at least an hour ago, since hourly limits read the log
     * @throws SigningException with {@code DAMAGED_STORE} when it comes to entries that do not verify
     */
    public long pruneAudit(Instant before) {
        return call(() -> new AuditProof(store).prune(before));
    }

    /**
     * Makes a store that does not verify do so again, and audits that. A client whose row was changed is revoked, such
     * a key is disabled or locked, and such a token or peer is removed. Signing waits until it is done.
     *
     * @return what {@link #verifyAudit} had found, which is empty if there was nothing to do
     */
    public List<String> acceptChanges() {
        return call(new AuditProof(store)::accept);
    }

    /**
     * Writes an encrypted backup of one instant, which holds all that a new machine needs. It replaces no file but an
     * earlier backup of this server.
     *
     * @return how many keys it holds
     * @throws SigningException with {@code DAMAGED_STORE} if a share is damaged. The other keys are backed up all the
     *     same, and a good copy of that share in the earlier backup is kept. A store whose tables were edited
     *     fails too, and is backed up only to a new file.
     */
    public long backup(Path file, char[] passphrase) {
        return call(() -> Backup.write(store, file, passphrase));
    }

    /** Adds a new key to {@code master.key}, to be copied to every node before {@link #rotateMasterKey}. */
    public void stageMasterKey() {
        run(new Rotation(store)::stage);
    }

    /**
     * Seals every share under a new master key, and erases the old one from this folder. On PostgreSQL, {@link
     * #stageMasterKey} must come first. Calling it again finishes a rotation that was cut short.
     *
     * @throws SigningException with {@code DAMAGED_STORE} if a share is damaged. The others are sealed anew all the
     *     same, and the old master key is kept for the damaged one.
     */
    public void rotateMasterKey() {
        run(new Rotation(store)::rotate);
    }

    /**
     * Puts {@code master.key} under a source, in place of any protection that it has. The old file stays unless the new
     * one opens. Copy the file to the other nodes, and restart them and other processes with this source.
     */
    public void protectMasterKey(MasterKeySource source) {
        run(() -> new Rotation(store).protect(OwnKeySource.protectionOf(Objects.requireNonNull(source))));
    }

    /** Makes {@code master.key} a plain file. */
    public void removeMasterKeyProtection() {
        run(() -> new Rotation(store).protect(null));
    }

    /** Closes the database, unless these are the controls of a running server. */
    @Override
    public void close() {
        if (ownsStore) {
            store.close();
        }
    }

    private static AuditSummary summary(AuditProof.Summary checked) {
        record Summary(long entries, long lastId, long foundEntries) implements AuditSummary {}
        return new Summary(checked.entries(), checked.lastId(), checked.foundEntries());
    }

    static <T> T call(Supplier<T> work) {
        try {
            return work.get();
        } catch (StoreFailure failure) {
            throw failure.forOperator();
        }
    }

    static void run(Runnable work) {
        call(() -> {
            work.run();
            return true;
        });
    }
}
