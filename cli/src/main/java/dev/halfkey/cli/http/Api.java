package dev.halfkey.cli.http;

import dev.halfkey.cli.agent.ServedKeys;
import java.math.BigInteger;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Passes each request to the protocol that its path names. Thread-safe. */
public final class Api {
    /** The most items in a batch of either protocol. */
    static final int MAX_BATCH = 1000;

    private static final String TRANSIT = "/v1/transit/";

    private final Transit transit;
    private final EthereumRpc ethereum;

    /** Serves some keys. With a chain id, {@code /eth} signs for no other chain. */
    public Api(ServedKeys keys, @Nullable BigInteger chainId) {
        this.transit = new Transit(keys);
        this.ethereum = new EthereumRpc(new EthereumAccounts(keys, chainId));
    }

    /** Answers a request. */
    public Response answer(Request request) {
        String path = Objects.requireNonNullElse(request.uri().getPath(), "");
        if (path.startsWith(TRANSIT)) {
            return transit.answer(path.substring(TRANSIT.length()), request);
        }
        if (path.equals("/eth") || path.equals("/eth/")) {
            return ethereum.answer(request);
        }
        return Response.error(404, "unsupported path: the agent serves only /v1/transit and /eth");
    }
}
