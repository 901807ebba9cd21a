package dev.halfkey.server.internal.database;

import java.util.HashMap;
import java.util.Map;

/**
 * What a write must have to itself: everything, a client with its sharings, or one key with all of its sharings.
 *
 * @param locks for the number of each lock, whether it is held exclusively or shared
 */
public record Scope(Map<Long, Boolean> locks) {
    /** Lock numbers are common to all users of a PostgreSQL database, so ours start with "half". */
    static final long ROOT = 0x68616c66L << 32;

    /** The whole store. */
    public static final Scope ALL = new Scope(Map.of(ROOT, true));

    /** Returns the scope of a client and its sharings. Other users of the same keys are outside it. */
    public static Scope of(String client) {
        return new Scope(Map.of(ROOT, false, lock(1, client.hashCode()), true));
    }

    /** Returns the scope of the key with this hash code. */
    public static Scope ofKey(int hash) {
        return new Scope(Map.of(ROOT, false, lock(2, hash), true));
    }

    /** Returns this scope together with another. */
    public Scope and(Scope other) {
        Map<Long, Boolean> both = new HashMap<>(locks);
        other.locks.forEach((lock, exclusive) -> both.merge(lock, exclusive, Boolean::logicalOr));
        return new Scope(both);
    }

    /** Returns the scope of the key with this hash code, during which nothing has this client to itself. */
    public static Scope ofKey(int hash, String user) {
        return new Scope(Map.of(ROOT, false, lock(1, user.hashCode()), false, lock(2, hash), true));
    }

    private static long lock(long level, int hash) {
        return ROOT | level << 30 | (hash & 0x3fffffff);
    }
}
