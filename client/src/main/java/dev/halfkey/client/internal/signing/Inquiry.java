package dev.halfkey.client.internal.signing;

import dev.halfkey.client.internal.keys.HeldShare;
import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.client.internal.net.Retry;
import dev.halfkey.client.internal.servers.Fanout;
import dev.halfkey.client.internal.servers.RunFailedException;
import dev.halfkey.client.internal.servers.Servers;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executor;

/**
 * Asks all of a key's servers whether they would sign. That opens the request on each, so that approvers can decide it
 * everywhere at once, and keeps a run from using up one server's approval while another's is missing.
 */
public final class Inquiry {
    private final Servers servers;
    private final Executor network;

    public Inquiry(Servers servers, Executor network) {
        this.servers = servers;
        this.network = network;
    }

    /** Leaves out the servers that would not sign, and throws if too few remain. */
    void leaveOutUnwilling(HeldShare held, Request question, Quorum quorum, Call call) throws Failure {
        List<Pin> parties = held.info().roster().parties();
        Fanout<Response> asked = Fanout.ask(
                quorum.candidates(),
                quorum.hasSpare() ? call.atMost(Signer.PATIENCE) : call,
                network,
                (party, branch) ->
                        Retry.run(branch, () -> servers.pool(parties.get(party)).send(question, branch)));
        Map<Integer, Failure> unwilling = new TreeMap<>(asked.failures());
        // A server that is too old for the question has no approvals to wait for.
        unwilling.values().removeIf(failure -> failure.is(Error.Code.UNSUPPORTED));
        if (!unwilling.isEmpty()) {
            quorum.recordFailure(new RunFailedException(unwilling, true));
        }
    }
}
