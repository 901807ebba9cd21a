package dev.halfkey.client.internal.keys;

import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.client.internal.net.Retry;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.proto.wire.Commit;
import dev.halfkey.proto.wire.Delete;
import dev.halfkey.proto.wire.Discard;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Fence;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.proto.wire.Retire;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Brings all servers of a key to one decision about a generation. Every request here can be repeated. */
final class Verdicts {
    /** What has become of a generation. */
    enum Fate {
        /** Every server has committed it. */
        COMMITTED,
        /** Every server has fenced and discarded it. */
        DISCARDED,
        /** One server has committed it and another no longer has it, as after a restore from an older backup. */
        SPLIT
    }

    private final Servers servers;
    private final Executor network;

    Verdicts(Servers servers, Executor network) {
        this.servers = servers;
        this.network = network;
    }

    /** Commits a generation that the client has stored. */
    Fate commit(Roster roster, KeyRef ref, ByteString confirmation, Call call) throws Failure {
        Fanout<Response> commits = toAll(roster, commit(ref, confirmation, false), call);
        if (commits.failures().values().stream().anyMatch(Verdicts::refusesCommit)) {
            return fence(roster, ref, confirmation, call);
        }
        commits.all();
        return Fate.COMMITTED;
    }

    /**
     * Settles a generation whose fate is unknown. One "committed" means commit everywhere, and only "fenced" from all
     * allows discarding: after any weaker answer, a late Commit could still make it the only generation of one server.
     *
     * @param confirmation null if the client does not hold the generation
     */
    Fate fence(Roster roster, KeyRef ref, @Nullable ByteString confirmation, Call call) throws Failure {
        Fanout<Response> fences =
                toAll(roster, Request.newBuilder().setFence(Fence.newBuilder().setKey(ref)), call);
        for (Response answer : fences.answers().values()) {
            if (answer.getFence().getCommitted()) {
                ByteString proof =
                        confirmation != null ? confirmation : answer.getFence().getConfirmation();
                return complete(roster, ref, proof, call);
            }
        }
        fences.all();
        toAll(roster, Request.newBuilder().setDiscard(Discard.newBuilder().setKey(ref)), call)
                .all();
        return Fate.DISCARDED;
    }

    /**
     * Has every server erase its older generations, once each has said again that it holds this one.
     *
     * @return false, with nothing erased, if one no longer does: it may have been restored from an older backup
     */
    boolean retire(Roster roster, KeyRef ref, ByteString confirmation, Call call) throws Failure {
        Fanout<Response> commits = toAll(roster, commit(ref, confirmation, false), call);
        if (commits.failures().values().stream().anyMatch(Verdicts::refusesCommit)) {
            return false;
        }
        commits.all();
        toAll(roster, Request.newBuilder().setRetire(Retire.newBuilder().setKey(ref)), call)
                .all();
        return true;
    }

    /** Has every server erase the key. */
    void delete(Roster roster, KeyRef ref, Call call) throws Failure {
        toAll(roster, Request.newBuilder().setDelete(Delete.newBuilder().setKey(ref)), call)
                .all();
    }

    private Fate complete(Roster roster, KeyRef ref, ByteString confirmation, Call call) throws Failure {
        Fanout<Response> commits = toAll(roster, commit(ref, confirmation, true), call);
        for (Failure failure : commits.failures().values()) {
            if (!failure.is(Error.Code.FENCED)) {
                throw failure;
            }
        }
        return commits.failures().isEmpty() ? Fate.COMMITTED : Fate.SPLIT;
    }

    private static boolean refusesCommit(Failure failure) {
        return failure.is(Error.Code.FENCED) || failure.is(Error.Code.NO_SUCH_KEY) || failure.is(Error.Code.ABORTED);
    }

    private static Request.Builder commit(KeyRef ref, ByteString confirmation, boolean completing) {
        return Request.newBuilder()
                .setCommit(Commit.newBuilder()
                        .setKey(ref)
                        .setConfirmation(confirmation)
                        .setCompleting(completing));
    }

    private Fanout<Response> toAll(Roster roster, Request.Builder builder, Call call) {
        Request request = builder.build();
        return Fanout.ask(
                roster.servers(),
                call,
                network,
                (party, branch) -> Retry.run(
                        branch, () -> servers.pool(roster.parties().get(party)).send(request, branch)));
    }
}
