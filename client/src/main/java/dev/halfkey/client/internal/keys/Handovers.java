package dev.halfkey.client.internal.keys;

import static dev.halfkey.client.internal.keys.ReshareRequests.serversOf;

import dev.halfkey.ErrorCode;
import dev.halfkey.client.internal.keys.ReshareRequests.Answers;
import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.internal.Plans;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.identity.Replacements;
import dev.halfkey.internal.plan.Plan;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.reshare.Handover;
import dev.halfkey.proto.store.HeldHandover;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.proto.wire.Commit;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.RetireParent;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The Retire step of a resharing: proving that every new party has committed, and showing that to the old holders. */
final class Handovers {
    /**
     * What came of telling the old holders.
     *
     * @param left the handovers that some server has yet to hear of
     * @param failure of a server that stays, which unlike one that leaves is expected to answer
     */
    record Told(List<HeldHandover> left, Optional<Failure> failure) {}

    private final ReshareRequests requests;

    Handovers(ReshareRequests requests) {
        this.requests = requests;
    }

    /**
     * Collects and checks every new party's word that it has committed the newest sharing.
     *
     * @return the record without the client's older shares, or nothing if a server lacks the new one
     */
    Optional<KeyRecord.Builder> prove(HeldKey key, Call call) throws Failure {
        HeldHandover handover = key.stored().getHandover();
        Plan plan = Plans.decode(handover.getPlan());
        HeldShare first = key.sharing().shares().get(key.sharing().shares().size() - 1);
        List<Pin> servers = serversOf(key.info());
        Commit.Builder commit = Commit.newBuilder()
                .setKey(first.ref())
                .setConfirmation(first.share().confirmation());
        Answers answers = requests.ask(servers, servers, Request.newBuilder().setCommit(commit), call);
        for (Failure failure : answers.failures().values()) {
            if (!CommitCoordinator.refusesCommit(failure)) {
                throw failure;
            }
        }
        if (!answers.failures().isEmpty()) {
            return Optional.empty();
        }
        List<ByteString> signatures = new ArrayList<>();
        if (key.info().roster().clientHoldsShare()) {
            signatures.add(Handover.committed(first.share(), first.identity()));
        }
        answers.responses().values().forEach(response -> signatures.add(response.getCommitted()));
        ByteString committed = ByteString.copyFrom(signatures);
        try {
            Handover.checkAsNewParty(plan, requests.replacements(), handover.getEvidence(), committed);
        } catch (Abort abort) {
            throw Failure.of(
                    ErrorCode.ABORTED,
                    "A new server of key '" + key.name() + "' failed the check "
                            + abort.check().name() + ", so the old shares were kept. Retry, and if it recurs, reshare"
                            + " to other servers.",
                    abort);
        }
        // The servers have ended every grant.
        return Optional.of(key.stored().toBuilder()
                .clearHandover()
                .clearOlderSharings()
                .clearGranted()
                .addUnretired(handover.toBuilder().setCommitted(committed).addAllServers(oldHolders(key, plan))));
    }

    /** Sends each proof to the servers that have not yet erased their old shares. */
    Told tell(HeldKey key, Call call) {
        Replacements replacements = requests.replacements();
        List<Pin> staying = serversOf(requests.current(key.info()));
        List<HeldHandover> left = new ArrayList<>();
        List<Failure> failures = new ArrayList<>();
        for (HeldHandover handover : key.stored().getUnretiredList()) {
            List<Pin> needed = new ArrayList<>(
                    serversOf(requests.current(Plans.decode(handover.getPlan()).parent())));
            needed.retainAll(staying);
            RetireParent.Builder retire = RetireParent.newBuilder()
                    .setPlan(handover.getPlan())
                    .setEvidence(handover.getEvidence())
                    .setCommitted(handover.getCommitted());
            List<Pin> waiting = handover.getServersList().stream()
                    .map(pin -> replacements.current(new Pin(pin)))
                    .toList();
            HeldHandover.Builder rest = handover.toBuilder().clearServers();
            requests.ask(waiting, needed, ReshareRequests.request().setRetireParent(retire), call)
                    .failures()
                    .forEach((server, failure) -> {
                        rest.addServers(server.bytes());
                        if (needed.contains(server)) {
                            failures.add(failure);
                        }
                    });
            if (rest.getServersCount() > 0) {
                left.add(rest.build());
            }
        }
        return new Told(left, failures.stream().findFirst());
    }

    /** A new server is among them, since it may have held an earlier sharing. */
    private List<ByteString> oldHolders(HeldKey key, Plan plan) {
        return Stream.concat(Stream.of(plan.parent()), key.sharings().stream().map(Sharing::info))
                .flatMap(sharing -> serversOf(requests.current(sharing)).stream())
                .map(Pin::bytes)
                .distinct()
                .toList();
    }
}
