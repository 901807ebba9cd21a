package dev.halfkey.client.internal.signing;

import dev.halfkey.SigningException;
import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.client.internal.net.Retry;
import dev.halfkey.client.internal.servers.Fanout;
import dev.halfkey.client.internal.servers.Servers;
import dev.halfkey.internal.codec.ApprovalHashes;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.store.ServerRecord;
import dev.halfkey.proto.wire.ApprovalOffer;
import dev.halfkey.proto.wire.ApprovalPage;
import dev.halfkey.proto.wire.DecideApproval;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.GetApproval;
import dev.halfkey.proto.wire.ListApprovals;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lists and decides other clients' requests, on every server of a home. Each server keeps its own. */
public final class Approver {
    private final Servers servers;
    private final Executor network;

    public Approver(Servers servers, Executor network) {
        this.servers = servers;
        this.network = network;
    }

    /** Returns the requests that wait for this client, and reports each server and request that it had to leave out. */
    public List<CheckedOffer> list(Consumer<SigningException> onFailure, Call call) {
        List<ServerRecord> all = enrolled();
        Fanout<List<ApprovalOffer>> asked =
                Fanout.ask(indices(all), call, network, (index, branch) -> pages(all.get(index), branch));
        // A server that is too old to have requests is a fault only if the home has no other.
        asked.failures().values().stream()
                .filter(failure ->
                        !failure.is(Error.Code.UNSUPPORTED) || asked.answers().isEmpty())
                .forEach(failure -> onFailure.accept(failure.toException()));
        List<CheckedOffer> checked = new ArrayList<>();
        asked.answers().forEach((index, offers) -> {
            for (ApprovalOffer offer : offers) {
                try {
                    checked.add(CheckedOffer.of(all.get(index).getName(), offer.getId(), offer));
                } catch (Failure failure) {
                    onFailure.accept(failure.toException());
                }
            }
        });
        checked.sort(Comparator.comparingLong(request -> request.offer().getExpiresMillis()));
        return checked;
    }

    /** Decides a request on each server that offers it to this client, and fails if another might have. */
    public List<CheckedOffer> decide(ByteString id, boolean approve, Call call) {
        List<ServerRecord> all = enrolled();
        Set<Integer> offering = ConcurrentHashMap.newKeySet();
        Fanout<CheckedOffer> asked = Fanout.ask(indices(all), call, network, (index, branch) -> {
            CheckedOffer offered = fetch(all.get(index), id, branch);
            offering.add(index);
            return vote(all.get(index), offered.offer(), approve, branch);
        });
        List<CheckedOffer> decided = List.copyOf(asked.answers().values());
        for (var failed : asked.failures().entrySet()) {
            if (offering.contains(failed.getKey()) || !offersNothing(failed.getValue())) {
                throw incomplete(decided, failed.getValue());
            }
        }
        if (decided.isEmpty()) {
            throw asked.failures().values().stream()
                    .max(Comparator.comparingInt(Approver::relevance))
                    .orElseThrow()
                    .toException();
        }
        return decided;
    }

    private List<ApprovalOffer> pages(ServerRecord server, Call call) throws Failure {
        List<ApprovalOffer> offers = new ArrayList<>();
        ByteString after = ByteString.EMPTY;
        do {
            Request.Builder request = Request.newBuilder()
                    .setListApprovals(ListApprovals.newBuilder().setAfter(after));
            ApprovalPage page = send(server, request, call).getApprovals();
            offers.addAll(page.getOffersList());
            after = page.getNext();
        } while (!after.isEmpty());
        return offers;
    }

    private CheckedOffer fetch(ServerRecord server, ByteString id, Call call) throws Failure {
        Request.Builder request =
                Request.newBuilder().setGetApproval(GetApproval.newBuilder().setId(id));
        return CheckedOffer.of(server.getName(), id, send(server, request, call).getApproval());
    }

    private CheckedOffer vote(ServerRecord server, ApprovalOffer offer, boolean approve, Call call) throws Failure {
        byte[] statement = ApprovalHashes.statement(
                offer.getId(), new Pin(server.getPin()), offer.getNonce(), offer.getExpiresMillis(), approve);
        Request.Builder request = Request.newBuilder()
                .setDecideApproval(DecideApproval.newBuilder()
                        .setId(offer.getId())
                        .setApprove(approve)
                        .setSignature(Identity.from(server.getIdentity()).sign(statement)));
        return CheckedOffer.of(
                server.getName(), offer.getId(), send(server, request, call).getApproval());
    }

    private Response send(ServerRecord server, Request.Builder request, Call call) throws Failure {
        Request built = request.addRequiredFeatures(Wire.FEATURE_APPROVALS).build();
        return Retry.run(call, () -> servers.pool(new Pin(server.getPin())).send(built, call));
    }

    private List<ServerRecord> enrolled() {
        List<ServerRecord> all = servers.all();
        // This says why a home has no server.
        return all.isEmpty() ? List.of(servers.usual()) : all;
    }

    private static List<Integer> indices(List<ServerRecord> all) {
        return IntStream.range(0, all.size()).boxed().toList();
    }

    private static boolean offersNothing(Failure failure) {
        return failure.is(Error.Code.UNSUPPORTED) || relevance(failure) > 0;
    }

    private static int relevance(Failure failure) {
        if (failure.is(Error.Code.REFUSED)) {
            return 2;
        }
        return failure.is(Error.Code.NO_SUCH_KEY) ? 1 : 0;
    }

    private static SigningException incomplete(List<CheckedOffer> decided, Failure failure) {
        if (decided.isEmpty()) {
            return failure.toException();
        }
        String names = decided.stream().map(CheckedOffer::server).collect(Collectors.joining(", "));
        return new SigningException(
                failure.code(), "The decision is recorded only on " + names + ". " + failure.getMessage(), failure);
    }
}
