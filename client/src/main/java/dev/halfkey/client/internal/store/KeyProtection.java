package dev.halfkey.client.internal.store;

/** Turns a home's data key into the record that is stored, and back. Callers wipe the keys that they are given. */
public interface KeyProtection extends AutoCloseable {
    /** Returns the data key of a new home. */
    byte[] newDataKey();

    /** Returns the record to store. */
    byte[] seal(byte[] dataKey);

    /** Returns the data key in a record, which errors call {@code location}. */
    byte[] open(byte[] stored, String location);

    /** Wipes any secret that this holds. */
    @Override
    default void close() {}
}
