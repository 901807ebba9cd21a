package dev.halfkey.internal.lifecycle;

import dev.halfkey.internal.lifecycle.Conflict.Reason;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * What one server holds of one key for one client, across resharings. Each transition returns the next state or throws
 * {@link Conflict}.
 *
 * <p>At most one generation is pending in all the sharings, and a resharing must have a higher number than every
 * committed generation. So the numbers put rival resharings in the same order on every server.
 *
 * @param byId the generations of each sharing
 */
public record Sharings(Map<ByteString, Generations> byId) {
    /** Copies the map. */
    public Sharings {
        byId = Map.copyOf(byId);
    }

    /** Returns the generations of one sharing. */
    public Generations of(ByteString id) {
        return byId.getOrDefault(id, Generations.NONE);
    }

    /** Commits, fences, discards or retires within one sharing. */
    public Sharings change(ByteString id, UnaryOperator<Generations> transition) {
        Map<ByteString, Generations> next = new HashMap<>(byId);
        next.put(id, transition.apply(of(id)));
        next.values().removeIf(Generations.NONE::equals);
        return new Sharings(next);
    }

    /** Returns the generation that is prepared and not committed. */
    public Optional<KeyRef> pending() {
        return byId.entrySet().stream()
                .flatMap(sharing -> Optional.ofNullable(sharing.getValue().pending()).stream()
                        .map(generation -> KeyRef.newBuilder()
                                .setKeyId(sharing.getKey())
                                .setGeneration(generation)
                                .build()))
                .findFirst();
    }

    /**
     * Stores the first share of a new sharing as pending, in place of a pending one that the plan abandons.
     *
     * <p>An abandoned generation stays fenced, so it is never prepared again, and so no Commit can succeed for it.
     */
    public Sharings reshare(KeyRef child, Predicate<KeyRef> abandoned) {
        // Discarding refuses a generation that this server has not fenced.
        Sharings cleared = pending()
                .filter(abandoned)
                .map(ref -> change(ref.getKeyId(), sharing -> sharing.discard(ref.getGeneration())))
                .orElse(this);
        Sharings next = cleared.change(child.getKeyId(), sharing -> sharing.prepare(null, child.getGeneration()));
        require(cleared.pending().isEmpty(), Reason.PENDING);
        // The plan was made before that generation, and its Retire would leave that one signing.
        require(child.getGeneration().getNumber() > highestNumber(), Reason.STALE);
        return next;
    }

    /**
     * Erases what a resharing has replaced, once every new party has committed it. A late request never erases a newer
     * generation.
     *
     * @param number the number of the resharing's first generation
     */
    public Sharings retireBelow(long number) {
        Sharings next = this;
        for (ByteString id : byId.keySet()) {
            next = next.change(id, sharing -> without(sharing, number));
        }
        return next;
    }

    /**
     * A pending share goes too: it can no longer be needed, and would count towards a thief's old shares. That holds
     * for any refresh of a sharing that ends, whatever its number.
     */
    private static Generations without(Generations sharing, long number) {
        List<Generation> kept = sharing.committed().stream()
                .filter(generation -> generation.getNumber() >= number)
                .toList();
        boolean ends = kept.isEmpty() && !sharing.committed().isEmpty();
        Generation pending = sharing.pending();
        return new Generations(
                kept, pending == null || ends || pending.getNumber() < number ? null : pending, sharing.fenced());
    }

    private long highestNumber() {
        return byId.values().stream().mapToLong(Sharings::highestNumber).max().orElse(0);
    }

    private static long highestNumber(Generations sharing) {
        return sharing.committed().stream()
                .mapToLong(Generation::getNumber)
                .max()
                .orElse(0);
    }

    private static void require(boolean condition, Reason otherwise) {
        if (!condition) {
            throw new Conflict(otherwise);
        }
    }
}
