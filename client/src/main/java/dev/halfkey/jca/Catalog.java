package dev.halfkey.jca;

import dev.halfkey.SigningException;
import dev.halfkey.jca.HomeIndex.KeySummary;
import dev.halfkey.proto.store.CertificateRecord;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A home's KeyStore entries by alias, as read at one moment and without asking a server. A key goes by its name until a
 * KeyStore gives it aliases of its own.
 */
final class Catalog {
    /** What an alias stands for. */
    sealed interface Entry {
        long createdMillis();
    }

    /** One of a key's aliases, as its record has it. */
    record KeyEntry(String name, String alias, long createdMillis) implements Entry {
        static KeyEntry of(KeyRecord key, String alias) {
            return new KeyEntry(key.getName(), alias, key.getCreatedMillis());
        }
    }

    /** Someone else's certificate. */
    record Trusted(CertificateRecord stored) implements Entry {
        @Override
        public long createdMillis() {
            return stored.getCreatedMillis();
        }
    }

    private final SortedMap<String, Entry> entries = new TreeMap<>();
    private final Map<String, ByteString> leaves = new HashMap<>();
    private final Map<String, SigningException> damaged;

    /** Lists what was last read from a home, leaving out the entries that await deletion. */
    Catalog(HomeIndex<KeySummary> keys, HomeIndex<CertificateRecord> certificates, Set<KeyEntry> hidden) {
        damaged = keys.damaged();
        List<KeySummary> ordered = new ArrayList<>(keys.records());
        // A key that is later named like an alias must not take it over, or callers would sign with the wrong key.
        ordered.sort(Comparator.comparing((KeySummary key) -> !key.hasOwnAliases()));
        for (KeySummary key : ordered) {
            leaves.put(key.name(), key.leaf());
            key.aliases().stream()
                    .map(alias -> new KeyEntry(key.name(), alias, key.createdMillis()))
                    .filter(entry -> !hidden.contains(entry))
                    .forEach(entry -> add(entry.alias(), entry));
        }
        certificates.records().forEach(stored -> add(stored.getAlias(), new Trusted(stored)));
    }

    /** Returns the first certificate that the home keeps for an entry, which is empty if there is none. */
    ByteString leafOf(Entry entry) {
        return entry instanceof Trusted trusted
                ? trusted.stored().getCertificate()
                : leaves.getOrDefault(((KeyEntry) entry).name(), ByteString.EMPTY);
    }

    static List<String> aliasesOf(KeyRecord key) {
        return key.getAliasesCount() == 0 ? List.of(key.getName()) : key.getAliasesList();
    }

    SortedMap<String, Entry> entries() {
        return Collections.unmodifiableSortedMap(entries);
    }

    /** Returns an entry, or says why a key of that name cannot be read. */
    Optional<Entry> find(String alias) {
        @Nullable Entry entry = entries.get(alias);
        SigningException damage = damaged.get(alias);
        if (entry == null && damage != null) {
            throw damage;
        }
        return Optional.ofNullable(entry);
    }

    /** No name has a tilde, so one is added to an alias that is taken, and the entry stays within reach. */
    private void add(String alias, Entry entry) {
        if (entries.putIfAbsent(alias, entry) != null) {
            add(alias + "~", entry);
        }
    }
}
