package dev.halfkey.jca;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.engine.Engine;
import dev.halfkey.client.internal.keys.HeldKey;
import dev.halfkey.client.internal.store.SealedRecordStore;
import dev.halfkey.proto.store.CertificateRecord;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.shaded.protobuf.ByteString;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a KeyStore needs to know of one kind of record in a home. It reads a file again only if that has changed. */
final class HomeIndex<T> {
    private static final System.Logger LOG = System.getLogger("dev.halfkey.jca");

    /** A file that is edited in place, as Halfkey never does, leaves its folder's time alone. It shows after this. */
    private static final long RESCAN_NANOS = Duration.ofSeconds(10).toNanos();

    /** A key without its shares. {@code leaf} is its stored certificate, or empty. */
    record KeySummary(String name, List<String> aliases, boolean hasOwnAliases, long createdMillis, ByteString leaf) {
        static KeySummary of(KeyRecord key) {
            return new KeySummary(
                    key.getName(),
                    Catalog.aliasesOf(key),
                    key.getAliasesCount() > 0,
                    key.getCreatedMillis(),
                    key.getCertificatesCount() > 0 ? key.getCertificates(0) : key.getSelfSigned());
        }
    }

    private record Stamped<T>(Object stamp, Optional<T> value) {}

    private final SealedRecordStore<?> shelf;
    private final Function<String, Optional<T>> reader;
    private SortedMap<String, Stamped<T>> intact = new TreeMap<>();
    private Map<String, SigningException> damaged = Map.of();
    private @Nullable Object folderStamp;
    private long scannedNanos;

    private HomeIndex(SealedRecordStore<?> shelf, Function<String, Optional<T>> reader) {
        this.shelf = shelf;
        this.reader = reader;
    }

    static HomeIndex<KeySummary> ofKeys(Engine engine) {
        return new HomeIndex<>(
                engine.home().keys(),
                name -> engine.revealed(name)
                        .filter(HomeIndex::suitsJca)
                        .map(HeldKey::stored)
                        .map(KeySummary::of));
    }

    static HomeIndex<CertificateRecord> ofCertificates(Engine engine) {
        SealedRecordStore<CertificateRecord> shelf = engine.home().certificates();
        return new HomeIndex<>(shelf, shelf::read);
    }

    /** Tells whether the last scan still holds. It costs one system call, and a read of each damaged file. */
    boolean isCurrent() {
        return shelf.folderStamp().equals(folderStamp)
                && System.nanoTime() - scannedNanos < RESCAN_NANOS
                && damaged.keySet().stream().noneMatch(this::isReadable);
    }

    /** Lists the folder, and reads the files that are new or have changed. */
    void scan() {
        Object before = shelf.folderStamp();
        SortedMap<String, Stamped<T>> found = new TreeMap<>();
        Map<String, SigningException> unreadable = new TreeMap<>();
        for (String name : shelf.names()) {
            Object stamp = shelf.stamp(name);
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
    Collection<T> records() {
        return intact.values().stream().flatMap(known -> known.value().stream()).toList();
    }

    /** Returns why each of the other records cannot be read. */
    Map<String, SigningException> damaged() {
        return damaged;
    }

    private static boolean suitsJca(HeldKey key) {
        return key.info().algorithm().oid(key.info().curve().defaultHash()).isPresent();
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
