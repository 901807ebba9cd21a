package dev.halfkey.cli.agent;

import dev.halfkey.ErrorCode;
import dev.halfkey.SignatureValue;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningBatch;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The keys that one listener offers. They are looked up for each request, so a key that is created, refreshed or
 * deleted needs no restart. Thread-safe.
 */
public final class ServedKeys {
    /** The client has this many connections for each listener, so that a flood on one leaves the others theirs. */
    public static final int SIGNATURES_AT_ONCE = 8;

    private final Semaphore turns = new Semaphore(SIGNATURES_AT_ONCE, true);
    private final Set<String> reported = ConcurrentHashMap.newKeySet();
    private final SigningClient client;
    private final List<String> names;
    private final Duration longestWait;
    private final Consumer<String> log;

    /**
     * Serves the named keys, or every key of the home if none is named.
     *
     * @param longestWait how long a signature may wait for its turn
     */
    public ServedKeys(SigningClient client, List<String> names, Duration longestWait, Consumer<String> log) {
        this.client = client;
        this.names = names.stream().sorted().distinct().toList();
        this.longestWait = longestWait;
        this.log = log;
    }

    /** Returns the keys in order of name. One that is damaged or gone is left out, and logged once. */
    public List<SigningKey> all() {
        return names.isEmpty()
                ? client.keys(this::report)
                : names.stream().flatMap(this::ifUsable).toList();
    }

    /** Returns a key, or fails with {@link ErrorCode#NOT_FOUND}. */
    public SigningKey get(String name) {
        if (!names.isEmpty() && !names.contains(name)) {
            log("Refused a request for '" + name + "', which is not served.");
            throw new SigningException(
                    ErrorCode.NOT_FOUND,
                    "The agent does not serve a key '" + name + "'. Check the name, or restart the agent with it.");
        }
        return client.key(name);
    }

    /**
     * Signs in this listener's turn. A failure is logged with its reason, and thrown for the protocol to answer by its
     * {@link Outcome}.
     */
    public SignatureValue sign(SigningKey key, Function<SigningKey, SignatureValue> how) {
        return inTurn(key, how);
    }

    /** Signs a batch in one turn, and logs each different failure once. Each input adds itself to the batch. */
    public List<BatchResult> signAll(SigningKey key, List<Consumer<SigningBatch>> inputs) {
        List<BatchResult> results;
        try {
            results = inTurn(key, unused -> BatchResult.signAll(inputs));
        } catch (SigningException e) {
            return Collections.nCopies(inputs.size(), BatchResult.failed(e));
        }
        Set<String> logged = new HashSet<>();
        for (BatchResult result : results) {
            try {
                result.signature();
            } catch (SigningException e) {
                if (logged.add(String.valueOf(e.getMessage()))) {
                    logFailure(key, e);
                }
            }
        }
        return results;
    }

    private <T> T inTurn(SigningKey key, Function<SigningKey, T> how) {
        try {
            awaitTurn();
            try {
                return how.apply(key);
            } finally {
                turns.release();
            }
        } catch (SigningException e) {
            logFailure(key, e);
            throw e;
        }
    }

    /**
     * Goes on with a request that {@link #sign} has found to need approval, until that comes or the thread is
     * interrupted. It takes no turn, since it spends nearly all of its time asleep.
     */
    public SignatureValue signWhenApproved(SigningKey key, Function<SigningKey, SignatureValue> how) {
        try {
            return how.apply(key.waitingForApproval(pending -> {}));
        } catch (SigningException e) {
            if (Thread.currentThread().isInterrupted()) {
                log("Stopped waiting for an approval for '" + key.name() + "'.");
            } else {
                logFailure(key, e);
            }
            throw e;
        }
    }

    /** Writes a line to the agent's log, under this listener's name. */
    public void log(String line) {
        log.accept(line);
    }

    private void logFailure(SigningKey key, SigningException failure) {
        log("Did not sign with '" + key.name() + "' (" + Outcome.of(failure) + "). " + failure.getMessage());
    }

    private void awaitTurn() {
        try {
            if (!turns.tryAcquire(longestWait.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new SigningException(
                        ErrorCode.BUSY, "The agent has too many requests in progress. Retry, or send fewer at once.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SigningException(ErrorCode.UNAVAILABLE, "The agent is stopping. Retry once it is back.", e);
        }
    }

    private Stream<SigningKey> ifUsable(String name) {
        try {
            return Stream.of(client.key(name));
        } catch (SigningException e) {
            report(name, e);
            return Stream.empty();
        }
    }

    /** Tools ask for the keys on every connection, so each fault is told once. */
    private void report(String name, SigningException fault) {
        String line = "Not offering '" + name + "'. " + fault.getMessage();
        if (reported.add(line)) {
            log(line);
        }
    }
}
