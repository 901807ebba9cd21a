package dev.halfkey.jca;

import dev.halfkey.SigningException;
import dev.halfkey.client.KeyStoreEntries;
import dev.halfkey.shaded.protobuf.ByteString;
import java.time.Instant;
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
        Instant created();
    }

    /** One of a key's aliases, as its record has it. */
    record KeyEntry(String name, String alias, Instant created) implements Entry {}

    /** Someone else's certificate. */
    record Trusted(String alias, ByteString certificate, Instant created) implements Entry {}

    private final SortedMap<String, Entry> entries = new TreeMap<>();
    private final Map<String, ByteString> leaves = new HashMap<>();
    private final Map<String, SigningException> damaged = new HashMap<>();

    /** Lists a home, leaving out the entries that await deletion. */
    Catalog(KeyStoreEntries home, Set<KeyEntry> hidden) {
        List<KeyStoreEntries.Entry> ordered = new ArrayList<>(home.list(damaged::put));
        // A key that is later named like an alias must not take it over, or callers would sign with the wrong key.
        ordered.sort(Comparator.comparing(
                        (KeyStoreEntries.Entry entry) -> entry.keyName().isEmpty())
                .thenComparing(entry -> entry.aliases().isEmpty()));
        for (KeyStoreEntries.Entry stored : ordered) {
            ByteString leaf = stored.chain().stream()
                    .findFirst()
                    .map(ByteString::copyFrom)
                    .orElse(ByteString.EMPTY);
            if (stored.keyName().isEmpty()) {
                add(stored.aliases().get(0), new Trusted(stored.aliases().get(0), leaf, stored.created()));
            } else {
                leaves.put(stored.keyName().get(), leaf);
                entriesOf(stored).stream()
                        .filter(entry -> !hidden.contains(entry))
                        .forEach(entry -> add(entry.alias(), entry));
            }
        }
    }

    /** Returns the first certificate that the home keeps for an entry, which is empty if there is none. */
    ByteString leafOf(Entry entry) {
        return entry instanceof Trusted trusted
                ? trusted.certificate()
                : leaves.getOrDefault(((KeyEntry) entry).name(), ByteString.EMPTY);
    }

    static List<KeyEntry> entriesOf(KeyStoreEntries.Entry key) {
        String name = key.keyName().orElseThrow();
        return (key.aliases().isEmpty() ? List.of(name) : key.aliases())
                .stream().map(alias -> new KeyEntry(name, alias, key.created())).toList();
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
