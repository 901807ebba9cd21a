package dev.halfkey.client;

import dev.halfkey.KeySpec;
import dev.halfkey.SigningException;
import dev.halfkey.Traffic;
import dev.halfkey.client.internal.engine.Engine;
import dev.halfkey.client.internal.keys.Accepting;
import dev.halfkey.client.internal.keys.Granting;
import dev.halfkey.client.internal.keys.HeldKey;
import dev.halfkey.client.internal.keys.Lifecycle;
import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.servers.ForgottenServers;
import dev.halfkey.client.internal.servers.ServerProbe;
import dev.halfkey.client.internal.store.DurableDisk;
import dev.halfkey.client.internal.store.FolderStore;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.client.internal.store.IntactRecords;
import dev.halfkey.client.internal.store.KeyProtection;
import dev.halfkey.client.internal.store.PassphraseProtection;
import dev.halfkey.client.internal.store.SourceProtection;
import dev.halfkey.client.spi.KeySource;
import dev.halfkey.client.spi.ShareStore;
import dev.halfkey.common.UserFolder;
import dev.halfkey.internal.Plans;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.codec.ApprovalHashes;
import dev.halfkey.internal.codec.Invitation;
import dev.halfkey.internal.grant.IdentityFile;
import dev.halfkey.internal.grant.Recipient;
import dev.halfkey.proto.wire.KeyUsers;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A home's keys, and the connections to the servers that hold their other shares.
 *
 * <pre>{@code
 * try (SigningClient client = SigningClient.open(home, passphrase)) {
 *     SigningKey key = client.createKey("release", KeySpec.of(Scheme.DKLS, Curve.P256));
 *     byte[] signature = key.sign(message).encoded();
 * }
 * }</pre>
 *
 * <p>A client is thread-safe, connects when it needs to and reconnects by itself. Keep one open: the first signature on
 * a connection costs more than the rest. Any number of clients and processes may share a home. Methods fail with
 * {@link SigningException}.
 */
public final class SigningClient implements AutoCloseable {
    private final Engine engine;

    private SigningClient(ShareStore store, KeyProtection protection, ClientOptions options) {
        Home home = new Home(store, protection, new DurableDisk(), new SecureRandom());
        this.engine = new Engine(
                home, options.timeout(), options.maxConnections(), options.connector(), options.presignatures());
    }

    /** Returns the folder in {@code HALFKEY_HOME}, or else {@code .halfkey} in the user's home folder. */
    public static Path defaultHome() {
        String home = System.getenv("HALFKEY_HOME");
        return home == null || home.isEmpty()
                ? UserFolder.resolve(".halfkey", System.getenv("HOME"), "HALFKEY_HOME")
                : Path.of(home);
    }

    /** Tells whether a folder is a home already, and so has a passphrase. */
    public static boolean exists(Path home) {
        return Home.exists(home);
    }

    /**
     * Opens a home. One that does not exist is made, under this passphrase, by {@link #enroll} or {@link #restore}. The
     * caller may wipe the passphrase once this returns.
     */
    public static SigningClient open(Path home, char[] passphrase) {
        return open(home, passphrase, ClientOptions.defaults());
    }

    /** Opens a home with other settings. */
    public static SigningClient open(Path home, char[] passphrase, ClientOptions options) {
        return open(new FolderStore(home, new DurableDisk()), passphrase, options);
    }

    /** Opens a home whose data key is protected by a KMS or the like, in place of a passphrase. */
    public static SigningClient open(Path home, KeySource source, ClientOptions options) {
        return open(new FolderStore(home, new DurableDisk()), source, options);
    }

    /** Opens a home that is kept in a database or another store, in place of a folder. */
    public static SigningClient open(ShareStore store, char[] passphrase, ClientOptions options) {
        return new SigningClient(store, new PassphraseProtection(passphrase, new SecureRandom()), options);
    }

    /** Opens a home that needs neither a folder nor a passphrase. */
    public static SigningClient open(ShareStore store, KeySource source, ClientOptions options) {
        return new SigningClient(store, new SourceProtection(source), options);
    }

    /**
     * Enrols with the server that made a one-time token, under the name {@code default}. A token from a server that is
     * enrolled already gives the client a new TLS key, and updates the server's address.
     */
    public ServerInfo enroll(String token) {
        return new ServerInfo(engine.servers().enroll(Invitation.parse(token), null, engine.call()));
    }

    /** Enrols with a server, under a name by which {@link KeySpec#withParties} can list it. */
    public ServerInfo enroll(String token, String name) {
        return new ServerInfo(engine.servers().enroll(Invitation.parse(token), name, engine.call()));
    }

    /**
     * Enrols with a server's new identity, and from then on refuses the one that it replaced. Refresh each of its keys
     * afterwards: until then, stolen shares still fit. If the call fails, repeat it with a new token.
     *
     * @param token must come from the server's operator, by a way on which a thief of the server cannot write
     */
    public ServerInfo replaceServerIdentity(String server, String token) {
        return new ServerInfo(engine.servers().replaceIdentity(server, Invitation.parse(token), engine.call()));
    }

    /**
     * Stops using a server that is lost, so that another can be enrolled under its name. Its keys stay, and list it by
     * its pin. Enrolling with it again undoes this, and any distrust of it then holds again.
     */
    public void forgetServer(String server) {
        new ForgottenServers(engine.home()).forget(server);
    }

    /** Returns the enrolled servers. It leaves out any whose file is damaged. */
    public List<ServerInfo> servers() {
        return engine.servers().all().stream().map(ServerInfo::new).toList();
    }

    /** As {@link #servers()}, and reports the name of each damaged record of a server, with its error. */
    public List<ServerInfo> servers(BiConsumer<String, SigningException> onDamaged) {
        IntactRecords.of(engine.home().servers(), onDamaged);
        return servers();
    }

    /**
     * Lifts the distrust of a server that failed a check. Find the cause first, and refresh its keys afterwards: each
     * new chance lets a cheating server guess again at the client's secrets.
     */
    public void trust(String server) {
        engine.servers().trust(server);
    }

    /**
     * Checks, on a new connection, that a server answers with its pinned key and accepts this client.
     *
     * @return how long that took
     * @throws SigningException with the cause, such as {@code UNAVAILABLE}, {@code REFUSED} or {@code DISTRUSTED}
     */
    public Duration ping(String server) {
        return new ServerProbe(engine.home(), engine.servers()).ping(server, engine.call());
    }

    /**
     * Asks a server whether it refuses to sign conflicting CometBFT votes, which every release after 1.0.0 does. It
     * fails as {@link #ping} would.
     */
    public boolean keepsWatermarks(String server) {
        return new ServerProbe(engine.home(), engine.servers()).keepsWatermarks(server, engine.call());
    }

    /** Sets a server's {@code HOST:PORT}. Nothing changes unless the server proves its pinned key there. */
    public ServerInfo changeAddress(String server, String hostPort) {
        return new ServerInfo(
                new ServerProbe(engine.home(), engine.servers()).changeAddress(server, hostPort, engine.call()));
    }

    /** Creates a key. It returns once every party has durably stored its share. If it fails, call it again. */
    public SigningKey createKey(String name, KeySpec spec) {
        Call call = engine.callToCreateShares(Suites.of(spec.scheme(), spec.curve()));
        return new SigningKey(engine, engine.lifecycle().create(name, spec, null, call));
    }

    /**
     * Splits an existing key, as {@link #createKey} would a new one. It is marked as imported for good: no refresh
     * can revoke a copy of the original. The caller still closes {@code key}.
     */
    public SigningKey importKey(String name, KeySpec spec, WholeKey key) {
        Lifecycle.Whole whole = key.toSplit(spec, engine.home().random());
        Call call = engine.callToCreateShares(Suites.of(spec.scheme(), spec.curve()));
        return new SigningKey(engine, engine.lifecycle().create(name, spec, whole, call));
    }

    /** Returns a key by name. */
    public SigningKey key(String name) {
        return new SigningKey(engine, engine.key(name));
    }

    /** Returns every key, in order of name. It leaves out any whose file is damaged. */
    public List<SigningKey> keys() {
        return keys((name, error) -> {});
    }

    /** As {@link #keys()}, and reports the name of each damaged key, with the error that {@link #key} would throw. */
    public List<SigningKey> keys(BiConsumer<String, SigningException> onDamaged) {
        return engine.keys(onDamaged).stream()
                .map(key -> new SigningKey(engine, key))
                .toList();
    }

    /**
     * Replaces every share of a key and erases the old ones. The public key stays the same. Every earlier backup of the
     * key, on every side, becomes useless.
     */
    public void refresh(String name) {
        refresh(name, false);
    }

    /**
     * Replaces every share of a key, but keeps the old ones until {@link #retire}, so that all sides can be backed up
     * first. Until then a stolen old share still works.
     */
    public void refreshKeepingOld(String name) {
        refresh(name, true);
    }

    /**
     * Erases, on every side, the shares that {@link #refreshKeepingOld} kept. It fails with {@code STALE_SHARE} if
     * others still sign, as when a copy of this home has refreshed the key too. Like a refresh, it also tries the
     * {@link SigningKey#serversWithOldShares} again, and does not fail for those.
     */
    public void retire(String name) {
        engine.lifecycle().retire(name, engine.call());
    }

    /**
     * Plans to move a key to other parties or another threshold, under the same public key. It changes nothing. Every
     * new party must answer, and one that is left out and does not answer counts as lost.
     */
    public ResharePlan planReshare(String name, ReshareSpec spec) {
        return new ResharePlan(engine.planner().plan(name, spec.wanted(), engine.call()), engine.servers());
    }

    /**
     * Carries out a plan that each of its {@link ResharePlan#approvers} has approved. Calling this is the client's own
     * approval, so pass only the text that this home wrote. If it fails, call it again. Look the key up afterwards.
     *
     * @return the new servers that will not sign until their operators enable the key, because a dealer has a policy or
     *     a limit on it
     */
    public List<String> reshare(String name, String plan) {
        return engine.resharer().apply(Plans.read(name, plan), engine.call()).stream()
                .map(engine.servers()::nameOf)
                .toList();
    }

    /**
     * Erases a key on every side, for good. Nothing is erased until every server has agreed. If it fails after that,
     * the key stays listed as being deleted; call it again.
     *
     * <p>A key whose file is damaged cannot be erased on its servers. The file is set aside, and the call fails with
     * {@code DAMAGED_STORE}.
     */
    public void delete(String name) {
        delete(name, List.of());
    }

    /** As {@link #delete(String)}, without asking servers that are gone for good. Those keep their shares. */
    public void delete(String name, Collection<String> skippedServers) {
        engine.delete(name, skippedServers);
    }

    /**
     * Returns the text that lets a key's owner {@link #grant} it to this home. It holds no secret, but must reach the
     * owner by a way on which nobody, and least of all the server, can replace it. Enrolling again changes it.
     */
    public String identity() {
        return engine.granting().identity();
    }

    /**
     * Plans a {@link #grant} of a threshold key of which this home holds a share. It changes nothing. For any other key
     * it fails with {@code BAD_INPUT}, since none is needed.
     */
    public GrantPlan planGrant(String name, String identity) {
        List<Recipient> user = IdentityFile.read(identity);
        return new GrantPlan(engine.granting().plan(engine.key(name), user), engine.servers());
    }

    /**
     * Gives the client with this {@link #identity} shares of its own in a key. To {@link #accept} them it needs {@link
     * KeyUser#key} and {@link SigningKey#fingerprint}. If it has a grant already, this confirms that one. Any user of a
     * Lindell key can lock it for all.
     *
     * <p>Every server of the key must answer. If this home holds a share of a threshold key, their operators must first
     * approve a {@link #planGrant plan}.
     */
    public KeyUser grant(String name, String identity) {
        List<Recipient> user = IdentityFile.read(identity);
        HeldKey key = engine.key(name);
        Granting.Result granted = engine.granting()
                .grant(key, user, engine.callToCreateShares(key.info().suite()));
        return new KeyUser(granted.users(), granted.user());
    }

    /**
     * Accepts a grant of {@code OWNER/KEY} under the name {@code KEY}, and refreshes it. The fingerprint must come from
     * the owner and not from the server. If it fails, call it again.
     */
    public SigningKey accept(String ownerAndKey, String fingerprint) {
        return new SigningKey(engine, engine.accept(Accepting.Wanted.parse(ownerAndKey, fingerprint, null)));
    }

    /** As {@link #accept(String, String)}, under another name. */
    public SigningKey accept(String ownerAndKey, String fingerprint, String name) {
        return new SigningKey(engine, engine.accept(Accepting.Wanted.parse(ownerAndKey, fingerprint, name)));
    }

    /**
     * Takes a key away from a user, by erasing the servers' shares of its sharing. If the call fails, repeat it: the
     * user can sign with servers that it did not reach. Its home and earlier server backups still give the key.
     */
    public void ungrant(String name, String user) {
        engine.users().ungrant(engine.key(name), user, engine.call());
    }

    /**
     * Lists by name the users that a key's servers report, if at least one answers. A user other than the owner is told
     * of the owner and of itself.
     */
    public List<KeyUser> users(String name) {
        KeyUsers key = engine.users().list(engine.key(name), engine.call());
        return key.getUsersList().stream().map(user -> new KeyUser(key, user)).toList();
    }

    /**
     * Writes the whole home to a new file. That file and its passphrase are all that another machine needs. If some
     * records are damaged, it writes the others and then fails with {@code DAMAGED_STORE}, naming those left out.
     */
    public void backup(Path file, char[] passphrase) {
        engine.backups().write(file, passphrase);
    }

    /**
     * Merges a backup into this home. It never replaces a newer generation or lifts distrust, and it refuses the backup
     * of another client of the same server.
     *
     * @return the keys that were left alone, because this home has a newer generation than the backup
     */
    public List<String> restore(Path file, char[] passphrase) {
        return engine.backups().restore(file, passphrase);
    }

    /** Returns the controls of the recovery key, which brings keys back when the home and its backups are lost. */
    public Recovery recovery() {
        return new Recovery(engine);
    }

    /** Seals the home under a new passphrase. Backups keep theirs. */
    public void changePassphrase(char[] passphrase) {
        engine.home()
                .protectWith(new PassphraseProtection(passphrase, engine.home().random()));
    }

    /** Has a source wrap the home's data key, in place of the passphrase or source that protects it. The key stays. */
    public void changeKeySource(KeySource source) {
        engine.home().protectWith(new SourceProtection(source));
    }

    /** Returns the requests that wait for this client's approval, on all its servers, the first to expire first. */
    public List<ApprovalRequest> approvals() {
        return approvals(failure -> {
            throw failure;
        });
    }

    /** As {@link #approvals()}, and reports each server that fails and each request that cannot be shown. */
    public List<ApprovalRequest> approvals(Consumer<SigningException> onFailure) {
        return ApprovalRequest.of(engine.approver().list(onFailure, engine.call()));
    }

    /**
     * Approves another client's request on each server that has it, and returns it as it then stands on each. If the
     * call fails, repeat it.
     */
    public List<ApprovalRequest> approve(String id) {
        return ApprovalRequest.of(engine.approver().decide(ApprovalHashes.parse(id), true, engine.call()));
    }

    /** Denies a request until it expires, in the way of {@link #approve}. It fails if the request has been signed. */
    public List<ApprovalRequest> deny(String id) {
        return ApprovalRequest.of(engine.approver().decide(ApprovalHashes.parse(id), false, engine.call()));
    }

    /** Returns all that this client has moved since it was opened. The difference across an operation is its cost. */
    public Traffic traffic() {
        return engine.traffic();
    }

    /** Closes the connections. Operations in flight fail, and the client's keys can no longer sign. */
    @Override
    public void close() {
        engine.close();
    }

    Engine engine() {
        return engine;
    }

    private void refresh(String name, boolean keepOld) {
        engine.lifecycle()
                .refresh(
                        name,
                        keepOld,
                        engine.callToCreateShares(engine.key(name).info().suite()));
    }
}
