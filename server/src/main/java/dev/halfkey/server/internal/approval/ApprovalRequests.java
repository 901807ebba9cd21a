package dev.halfkey.server.internal.approval;

import dev.halfkey.internal.codec.ApprovalHashes;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.server.ApprovalState;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.ApprovalSubject;
import dev.halfkey.proto.wire.AwaitedApproval;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.runtime.Caller;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.store.ApprovalTable;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.RowTag;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.shaded.protobuf.ByteString;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The requester's side: finds or opens the request for a signature that needs approval. */
public final class ApprovalRequests {
    /** The longest message that is kept for approvers to read. Of a longer one they see the digest. */
    public static final int MAX_MESSAGE_BYTES = 512 << 10;

    /** How often {@link #removeExpired} is to be called. */
    public static final Duration SWEEP = Duration.ofMinutes(10);

    private static final int MAX_REQUESTS_PER_CLIENT = 2000;
    private static final int MAX_MIB_PER_CLIENT = 64;
    private static final int NONCE_BYTES = 16;

    /** A signature that needs approval. */
    private record Asked(
            ByteString id,
            ByteString signatureId,
            ApprovalSubject subject,
            String source,
            SharingRow sharing,
            List<ApprovalState.Rule> rules,
            long lifetime) {}

    /** Its request, and whether that was opened just now. */
    private record Found(ApprovalState state, Tally tally, long now, boolean isNew) {}

    private final Store store;
    private final Pin server;
    private final Consumer<Announcement> announcer;

    /** Tells the announcer, which must not block, of each request once it is stored. */
    public ApprovalRequests(Store store, Consumer<Announcement> announcer) {
        this.store = store;
        this.server = store.identity().pin();
        this.announcer = announcer;
    }

    /**
     * Returns the approval that meets every rule, or throws a {@link Refusal} that says what it waits for.
     *
     * @param signedValue the same for all digests that one signature would verify for
     */
    public Approval require(
            Caller caller,
            SharingRow sharing,
            ApprovalSubject subject,
            ByteString signedValue,
            List<ApprovalRule> rules) {
        Asked asked = new Asked(
                ApprovalHashes.id(subject),
                ApprovalHashes.signatureId(subject, signedValue),
                subject,
                caller.source(),
                sharing,
                rules.stream().map(rule -> withoutRequester(rule, subject)).toList(),
                rules.stream()
                        .mapToLong(rule -> rule.lifetime().toMillis())
                        .min()
                        .orElseThrow());
        Database database = store.database();
        // Asking again writes nothing, unless the rules have changed.
        Found found = database.read(sql -> find(sql, asked)
                        .filter(state -> state.getRulesList().equals(asked.rules()))
                        .map(state -> found(sql, state, false)))
                .orElseGet(() -> database.write(Scope.of(subject.getClient()), sql -> store(sql, asked)));
        if (found.isNew()) {
            announcer.accept(Announcement.of(server, found.state(), subject));
        }
        if (found.tally().missing() > 0) {
            throw pending(found, end(found.state(), asked));
        }
        return new Approval(server, found.state());
    }

    /** Tells whether a signature would repeat one that its approval has served. */
    public boolean isRepeat(ApprovalSubject subject) {
        return store.database()
                .read(sql -> ApprovalTable.find(sql, ApprovalHashes.id(subject)))
                .filter(state -> state.getUses() > 0 && state.getUses() < Approval.MAX_USES)
                .isPresent();
    }

    /** Frees the space of expired requests. */
    public void removeExpired() {
        for (String client : store.database().read(ApprovalTable::clientsWithExpired)) {
            store.database().change(Scope.of(client), sql -> ApprovalTable.removeExpired(sql, client));
        }
    }

    private static ApprovalState.Rule withoutRequester(ApprovalRule rule, ApprovalSubject subject) {
        ApprovalState.Rule others = rule.forRequestOf(subject.getClient());
        if (others.getApproversCount() < others.getQuorum()) {
            throw new Refusal(
                    Code.REFUSED,
                    "The request needs approval, but nobody approves their own request, and the policy names too few"
                            + " other approvers. Ask the server's operator to name more.");
        }
        return others;
    }

    /** Finds the request, unless it is used up or older than the present rules allow. */
    private static Optional<ApprovalState> find(Sql sql, Asked asked) {
        return ApprovalTable.find(sql, asked.id())
                .filter(state -> state.getUses() < Approval.MAX_USES && end(state, asked) > sql.now());
    }

    private static long end(ApprovalState state, Asked asked) {
        return Math.min(state.getExpiresMillis(), state.getOpenedMillis() + asked.lifetime());
    }

    private Found found(Sql sql, ApprovalState state, boolean isNew) {
        Denial.requireNone(sql, state);
        return new Found(state, Tally.of(sql, server, state), sql.now(), isNew);
    }

    private Found store(Sql sql, Asked asked) {
        ApprovalState known = find(sql, asked).orElse(null);
        if (known == null) {
            // A request that is too old for the present rule may still be denied.
            ApprovalTable.find(sql, asked.id()).ifPresent(earlier -> Denial.requireNone(sql, earlier));
            return found(sql, open(sql, asked), true);
        }
        ApprovalState updated =
                known.toBuilder().clearRules().addAllRules(asked.rules()).build();
        ApprovalTable.update(sql, updated);
        return found(sql, updated, false);
    }

    private ApprovalState open(Sql sql, Asked asked) {
        ApprovalSubject subject = asked.subject();
        ApprovalTable.change(sql, asked.id()).ifPresent(change -> {
            throw new Refusal(Code.REFUSED, change + " " + RowTag.WAY_OUT);
        });
        ApprovalTable.remove(sql, asked.id());
        ApprovalTable.removeExpired(sql, subject.getClient());
        requireRoom(ApprovalTable.usage(sql, subject.getClient()), subject);
        long now = sql.now();
        ApprovalState state = ApprovalState.newBuilder()
                .setId(asked.id())
                .setSignatureId(asked.signatureId())
                .setClient(subject.getClient())
                .setCreator(asked.sharing().getCreator())
                .setNonce(store.randomBytes(NONCE_BYTES))
                .setOpenedMillis(now)
                .setExpiresMillis(now + asked.lifetime())
                .addAllRules(asked.rules())
                .build();
        ApprovalTable.insert(sql, state, subject);
        AuditTable.add(
                sql,
                AuditTable.about("request", asked.sharing())
                        .setSource(asked.source())
                        .setDigest(subject.getDigest())
                        .setPath(subject.getPath()),
                AuditTable.DONE,
                "request " + ApprovalHashes.text(asked.id()));
        return state;
    }

    private static void requireRoom(ApprovalTable.Usage usage, ApprovalSubject subject) {
        if (usage.requests() >= MAX_REQUESTS_PER_CLIENT
                || usage.bytes() + subject.getSerializedSize() > (long) MAX_MIB_PER_CLIENT << 20) {
            throw new Refusal(
                    Code.REFUSED,
                    "The client " + subject.getClient() + " is at its limit of " + MAX_REQUESTS_PER_CLIENT
                            + " requests for approval, or of " + MAX_MIB_PER_CLIENT
                            + " MiB in them. Wait until some expire.");
        }
    }

    /** A client of release 1.0.0 shows only the words, so they say all that its user needs. */
    private static Refusal pending(Found found, long end) {
        ApprovalState state = found.state();
        List<String> undecided = Tally.approvers(state).stream()
                .filter(name -> !found.tally().approvedBy().contains(name))
                .toList();
        return Refusal.awaiting(
                AwaitedApproval.newBuilder()
                        .setId(state.getId())
                        .setMillisLeft(end - found.now())
                        .build(),
                "Request " + ApprovalHashes.text(state.getId()) + " is pending. Sign the same input again once it is"
                        + " approved, before " + time(end) + ". It needs the approval of "
                        + found.tally().missing() + " of: " + String.join(", ", undecided) + ".");
    }

    static Instant time(long millis) {
        return Instant.ofEpochMilli(millis).truncatedTo(ChronoUnit.SECONDS);
    }
}
