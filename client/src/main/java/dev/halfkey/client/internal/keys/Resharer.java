package dev.halfkey.client.internal.keys;

import static dev.halfkey.client.internal.keys.ReshareRequests.serversOf;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.keys.CommitCoordinator.Retirement;
import dev.halfkey.client.internal.keys.KeyReports.Report;
import dev.halfkey.client.internal.keys.ReshareRequests.Answers;
import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.client.internal.net.Retry;
import dev.halfkey.client.internal.servers.Servers;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.client.internal.store.KeyRecords;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.plan.Plan;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.reshare.Resharing;
import dev.halfkey.proto.reshare.PublicRecord;
import dev.halfkey.proto.store.HeldGeneration;
import dev.halfkey.proto.store.HeldHandover;
import dev.halfkey.proto.store.HeldSharing;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.proto.wire.Commit;
import dev.halfkey.proto.wire.DescribeKey;
import dev.halfkey.proto.wire.Discard;
import dev.halfkey.proto.wire.Fence;
import dev.halfkey.proto.wire.FenceAnswer;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Reshare;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.shaded.protobuf.ByteString;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Applies a plan. The order is that of a refresh: Prepare on the new servers, Store here, Commit on the new servers,
 * and only then Retire on the old ones. A call that was cut short can be repeated with the same plan.
 */
public final class Resharer {
    /** The client's part in a run. It has no parent if its share is lost. */
    private record Party(Identity identity, @Nullable HeldShare parent) {}

    private final Home home;
    private final Servers servers;
    private final Keyring keyring;
    private final ShareCreator creator;
    private final ReshareRequests requests;

    public Resharer(Home home, Servers servers, Keyring keyring, ShareCreator creator, ReshareRequests requests) {
        this.home = home;
        this.servers = servers;
        this.keyring = keyring;
        this.creator = creator;
        this.requests = requests;
    }

    static boolean isSameKey(HeldKey key, PublicRecord values) {
        return ByteString.copyFrom(key.share().publicKey().encode()).equals(values.getPublicKey());
    }

    /** Returns the new servers that do not sign until their operators enable the key, as far as the client knows. */
    public List<Pin> apply(Plan plan, Call call) {
        return home.locks().forKey(plan.name(), call.nanosLeft(), () -> {
            try {
                HeldKey key = stored(plan, call);
                boolean restricted = key.stored().getHandover().getRestricted();
                finish(key, plan, call);
                List<Pin> newcomers = new ArrayList<>(serversOf(plan.child()));
                newcomers.removeAll(plan.parent().roster().parties());
                return restricted ? newcomers : List.of();
            } catch (Failure failure) {
                throw failure.toException();
            }
        });
    }

    /** Returns the key with the plan's sharing as its newest, from an earlier call or from a run. */
    private HeldKey stored(Plan plan, Call call) throws Failure {
        Optional<HeldKey> key = keyring.reread(plan.name());
        if (key.isPresent() && !isSameKey(key.get(), plan.parentRecord())) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The plan is for another key than this home's '" + plan.name() + "'. Check the file and the home.");
        }
        if (key.isPresent() && isFrom(plan, key.get())) {
            key = keyring.confirm(key.get(), call);
        }
        if (key.isPresent() && isFrom(plan, key.get())) {
            return key.get();
        }
        checkCurrent(plan, key);
        Party party = party(plan, key);
        HeldSharing made = Retry.run(call, () -> prepare(plan, party, call));
        return keyring.store(withSharing(plan, key, made));
    }

    private void finish(HeldKey stored, Plan plan, Call call) throws Failure {
        HeldKey key = keyring.confirm(stored, call)
                .filter(confirmed -> isFrom(plan, confirmed))
                .orElseThrow(() -> new SigningException(
                        ErrorCode.ABORTED,
                        "The servers did not commit the new shares of key '" + plan.name() + "', perhaps because a copy"
                                + " of this home was changing it too. Nothing was lost. Retry."));
        // Retire would also erase what a later refresh has kept on purpose.
        if (key.generation() > plan.number()) {
            keyring.retireParents(key, call);
        } else if (keyring.retire(key, call).outcome() != Retirement.DONE) {
            throw new SigningException(
                    ErrorCode.STALE_SHARE,
                    "A new server has lost its share of key '" + plan.name() + "', or a copy of this home has changed"
                            + " the key, so older shares were kept. Write a new plan.");
        }
    }

    private static boolean isFrom(Plan plan, HeldKey key) {
        return key.info().id().equals(plan.child().id());
    }

    private void checkCurrent(Plan plan, Optional<HeldKey> key) {
        if (key.isEmpty()) {
            home.keys().checkNewName(plan.name());
        } else if (key.get().generation() >= plan.number()) {
            throw new SigningException(
                    ErrorCode.STALE_SHARE,
                    "Key '" + plan.name() + "' has been refreshed or reshared since the plan was written. Write a new"
                            + " plan.");
        }
        if (!plan.recoveryKey().equals(keyring.publicRecoveryKey(key))) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The plan names another recovery key than this home has for key '" + plan.name() + "'. Write a new"
                            + " plan here.");
        }
        if (plan.isExpired(System.currentTimeMillis())) {
            Instant expiry = Instant.ofEpochMilli(plan.expiresMillis()).truncatedTo(ChronoUnit.SECONDS);
            throw new SigningException(ErrorCode.REFUSED, "The plan expired at " + expiry + ". Write a new plan.");
        }
    }

    private Party party(Plan plan, Optional<HeldKey> key) throws Failure {
        Roster old = plan.parent().roster();
        Roster next = plan.child().roster();
        boolean deals = old.clientHoldsShare() && plan.dealers().contains(0);
        Optional<HeldShare> parent = key.stream()
                .flatMap(held -> held.shares().stream())
                .filter(share -> plan.isParent(share.ref()))
                .findFirst();
        if (parent.isPresent()
                && plan.participants().contains(parent.get().identity().pin())) {
            return new Party(parent.get().identity(), parent.get());
        }
        Identity identity = Planner.newcomer(
                servers.pool(serversOf(plan.child()).get(0)).server(),
                plan.child().id());
        if (deals || (next.clientHoldsShare() && !next.parties().get(0).equals(identity.pin()))) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The plan was written in another home, or before this one changed. Apply it there, or write a new"
                            + " plan here.");
        }
        return new Party(identity, null);
    }

    /** Makes one attempt, which ends with a share that every new server holds as pending. */
    private HeldSharing prepare(Plan plan, Party party, Call call) throws Failure {
        List<Pin> participants = plan.participants();
        Map<Integer, Pin> byPlace = new HashMap<>();
        for (int place = 0; place < participants.size(); place++) {
            if (!participants.get(place).equals(party.identity().pin())) {
                byPlace.put(place, participants.get(place));
            }
        }
        List<Pin> needed = List.copyOf(byPlace.values());
        HeldShare parent = party.parent();
        DescribeKey.Builder question =
                DescribeKey.newBuilder().setName(plan.name()).setPlan(plan.encode());
        if (parent != null) {
            question.addHeld(parent.ref().getGeneration());
        }
        for (Report pending : requests.describe(question, needed, needed, call).pending()) {
            if (!pending.pendingId().isEmpty()) {
                settle(pending, plan, needed, call);
            }
        }
        Generation generation = plan.generation(ShareCreator.newId(home.random()));
        Reshare.Builder reshare = Reshare.newBuilder().setPlan(plan.encode()).setGenerationId(generation.getId());
        Resharing.ClientResult result = creator.run(
                new ShareCreator.Run<>(
                        plan.child(),
                        generation,
                        party.identity(),
                        byPlace,
                        context -> Resharing.onClient(plan, context, parent == null ? null : parent.share()),
                        (place, payload) -> ReshareRequests.request()
                                .setReshare(reshare.setPayload(payload))
                                .build()),
                call);
        return HeldSharing.newBuilder()
                .setKey(plan.child().describe())
                .addGenerations(HeldGeneration.newBuilder()
                        .setGeneration(generation)
                        .setShare(ByteString.copyFrom(result.share().encode())))
                .setUnconfirmed(true)
                .setRetire(true)
                .setPartyIdentity(party.identity().stored())
                .setHandover(HeldHandover.newBuilder()
                        .setPlan(plan.encode())
                        .setEvidence(result.evidence())
                        .setRestricted(result.restricted()))
                .build();
    }

    /**
     * Fences a pending generation on those of its servers that are left. If any has committed it, all of them do, and
     * nothing is retired. If one is silent, only the approved plan can stand in for its answer.
     */
    private void settle(Report pending, Plan plan, List<Pin> needed, Call call) throws Failure {
        KeyRef ref = pending.pendingRef();
        Answers fences = requests.ask(
                serversOf(pending.sharing()),
                needed,
                Request.newBuilder().setFence(Fence.newBuilder().setKey(ref)),
                call);
        Optional<FenceAnswer> committed = fences.responses().values().stream()
                .map(Response::getFence)
                .filter(FenceAnswer::getCommitted)
                .findFirst();
        Request.Builder next = Request.newBuilder();
        if (committed.isPresent()) {
            next.setCommit(Commit.newBuilder()
                    .setKey(ref)
                    .setConfirmation(committed.get().getConfirmation())
                    .setCompleting(true));
        } else if (fences.failures().isEmpty()) {
            next.setDiscard(Discard.newBuilder().setKey(ref));
        } else if (plan.abandons(ref)) {
            return;
        } else {
            Failure silent = fences.failures().values().iterator().next();
            throw Failure.of(
                    silent.code(),
                    "Generation " + ref.getGeneration().getNumber() + " of key '" + plan.name() + "' is unfinished. "
                            + silent.getMessage() + " If that server is lost, write a new plan.",
                    silent);
        }
        // A server that this leaves with a pending share refuses the run, and says why.
        requests.ask(fences.responses().keySet(), needed, next, call);
    }

    /** The older sharings stay until every new party has committed. */
    private static KeyRecord.Builder withSharing(Plan plan, Optional<HeldKey> key, HeldSharing made) {
        KeyRecord base = key.map(HeldKey::stored)
                .orElseGet(() -> KeyRecord.newBuilder()
                        .setName(plan.name())
                        .setKeyId(plan.keyId())
                        .setImported(plan.imported())
                        .setCreatedMillis(System.currentTimeMillis())
                        .build());
        List<HeldSharing> sharings = new ArrayList<>(key.isPresent() ? KeyRecords.sharings(base) : List.of());
        sharings.add(made);
        return KeyRecords.withSharings(base, sharings).setDeleting(false);
    }
}
