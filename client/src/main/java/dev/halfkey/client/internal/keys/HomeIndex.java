package dev.halfkey.client.internal.keys;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.store.SealedRecordStore;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a KeyStore needs to know of one kind of record in a home. It reads a file again only if that has changed. */
public final class HomeIndex<T> {
    private static final System.Logger LOG = System.getLogger("dev.halfkey.jca");

    /** A file that is edited in place, as Halfkey never does, leaves its folder's time alone. It shows after this. */
    private static final long RESCAN_NANOS = Duration.ofSeconds(10).toNanos();

    private record Stamped<T>(Object stamp, Optional<T> value) {}

    private final SealedRecordStore<?> records;
    private final Function<String, Optional<T>> reader;
    private SortedMap<String, Stamped<T>> intact = new TreeMap<>();
    private Map<String, SigningException> damaged = Map.of();
    private @Nullable Object folderStamp;
    private long scannedNanos;

    /** Makes an empty index. {@code reader} returns what to keep of a record, or nothing to leave it out. */
    public HomeIndex(SealedRecordStore<?> records, Function<String, Optional<T>> reader) {
        this.records = records;
        this.reader = reader;
    }

    /** Tells whether the last scan still holds. It costs one system call, and a read of each damaged file. */
    public boolean isCurrent() {
        return records.folderStamp().equals(folderStamp)
                && System.nanoTime() - scannedNanos < RESCAN_NANOS
                && damaged.keySet().stream().noneMatch(this::isReadable);
    }

    /** Lists the folder, and reads the files that are new or have changed. */
    public void scan() {
        Object before = records.folderStamp();
        SortedMap<String, Stamped<T>> found = new TreeMap<>();
        Map<String, SigningException> unreadable = new TreeMap<>();
        for (String name : records.names()) {
            Object stamp = records.stamp(name);
            Stamped<T> known = intact.get(name);
            try {
                found.put(
                        name,
                        known != null && known.stamp().equals(stamp)
                                ? known
                                : new Stamped<>(stamp, reader.apply(name)));
            } catch (SigningException e) {
                // One damaged file must not keep the other entries from being used.
                unreadable.put(name, onlyDamage(e));
                if (!damaged.containsKey(name)) {
                    LOG.log(System.Logger.Level.WARNING, "The KeyStore leaves out an entry. " + e.getMessage());
                }
            }
        }
        intact = found;
        damaged = unreadable;
        folderStamp = before;
        scannedNanos = System.nanoTime();
    }

    /** Returns the intact records, in order of name. */
    public Collection<T> records() {
        return intact.values().stream().flatMap(known -> known.value().stream()).toList();
    }

    /** Returns why each of the other records cannot be read. */
    public Map<String, SigningException> damaged() {
        return damaged;
    }

    private boolean isReadable(String name) {
        try {
            return reader.apply(name).isPresent();
        } catch (SigningException e) {
            onlyDamage(e);
            return false;
        }
    }

    private static SigningException onlyDamage(SigningException e) {
        if (e.code() != ErrorCode.DAMAGED_STORE) {
            throw e;
        }
        return e;
    }
}
