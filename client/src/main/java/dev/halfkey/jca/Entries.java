package dev.halfkey.jca;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.KeyStoreEntries;
import dev.halfkey.client.WholeKey;
import dev.halfkey.client.internal.x509.Chains;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.jca.Catalog.Entry;
import dev.halfkey.jca.Catalog.KeyEntry;
import dev.halfkey.jca.Catalog.Trusted;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.Key;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What one loaded KeyStore reads and changes. Every change is durable at once, except that deleting a key's alias waits
 * for {@link #commit}: callers delete an entry in order to set it again, and that must not cost them the key.
 */
final class Entries {
    private final Settings settings;
    private final KeyMaker maker;
    private final OpenHome home;
    private final KeyChains chains;
    private final Set<KeyEntry> deleted = new HashSet<>();
    private final KeyStoreEntries stored;
    private Catalog catalog;

    Entries(Settings settings, KeyMaker maker, OpenHome home) {
        this.settings = settings;
        this.maker = maker;
        this.home = home;
        this.chains = new KeyChains(home);
        this.stored = KeyStoreEntries.of(home.client());
        this.catalog = new Catalog(stored, deleted);
    }

    OpenHome home() {
        return home;
    }

    KeyChains chains() {
        return chains;
    }

    /** Returns every entry as it is now. */
    SortedMap<String, Entry> all() {
        return current().entries();
    }

    /** Returns an entry. The home is listed again only if it has changed, and this alias is new or out of date. */
    Optional<Entry> find(String alias) {
        Entry known = catalog.entries().get(alias);
        if (known == null) {
            return current().find(alias);
        }
        return isCurrent(known) ? Optional.of(known) : reread().find(alias);
    }

    /** Returns the first alias whose chain starts with this certificate. */
    Optional<String> aliasOf(ByteString certificate) {
        Catalog now = current();
        return now.entries().entrySet().stream()
                .filter(entry -> now.leafOf(entry.getValue()).equals(certificate)
                        || (entry.getValue() instanceof KeyEntry key && chains.showsUnstored(key.name(), certificate)))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    void setKey(String alias, Key key, char @Nullable [] password, List<Certificate> chain) {
        Optional<Entry> present = reread().find(alias);
        Optional<KeyEntry> holder = present.filter(KeyEntry.class::isInstance).map(KeyEntry.class::cast);
        if (key instanceof SplitKey split) {
            String name = nameOf(split);
            if (holder.isPresent() && !holder.get().name().equals(name)) {
                throw taken(alias);
            }
            List<ByteString> ordered = Chains.order(name, split.publicKey(), chain);
            if (holder.isPresent() && ordered.equals(chains.known(name)) && home.isOtherPassword(password)) {
                throw refusal("A Halfkey key has no password of its own. The home's passphrase protects them all.");
            }
            bind(name, holder.map(KeyEntry::alias).orElse(alias), ordered, maker.isNew(name));
        } else if (holder.isPresent()) {
            throw taken(alias);
        } else {
            split(alias, key, chain);
        }
        present.filter(Trusted.class::isInstance).ifPresent(this::delete);
        reread();
    }

    void setCertificate(String alias, Certificate certificate) {
        if (reread().find(alias).filter(KeyEntry.class::isInstance).isPresent()) {
            throw taken(alias);
        }
        stored.setCertificate(alias, certificate);
        reread();
    }

    void delete(Entry entry) {
        if (entry instanceof KeyEntry key) {
            deleted.add(key);
        } else if (entry instanceof Trusted trusted) {
            stored.removeCertificate(trusted.alias());
        }
        reread();
    }

    /** Removes the deleted aliases. A key goes, on every side and for good, only with the last of its aliases. */
    void commit() {
        for (KeyEntry entry : List.copyOf(deleted)) {
            stored.removeAlias(entry.name(), entry.created(), entry.alias());
            deleted.remove(entry);
        }
    }

    private void split(String alias, Key key, List<Certificate> chain) {
        if (!settings.imports() || !(key instanceof PrivateKey whole)) {
            throw refusal("This is a whole " + key.getAlgorithm() + " key, not a Halfkey one. To make a split key, add"
                    + " ',generate' to the provider's argument and, in keytool, -providername Halfkey. To split this"
                    + " private key, add ',import'.");
        }
        boolean free = Wire.isName(alias) && stored.key(alias).isEmpty();
        String name = free ? alias : KeyMaker.randomName();
        try (WholeKey parsed = WholeKey.of(whole)) {
            // The chain is checked first, so that a refusal leaves no key behind.
            List<ByteString> ordered = Chains.order(alias, parsed.verifyingKey().publicKey(), chain);
            home.client().importKey(name, settings.specFor(parsed.curve()), parsed);
            bind(name, alias, ordered, true);
        }
    }

    /** Gives a key an alias and a chain in one write. A new key is no longer listed by its name. */
    private void bind(String name, String alias, List<ByteString> chain, boolean isNew) {
        // The certificate that stood in for a chain is not one, and must not pass for one after a change of alias.
        boolean keepsChain = chain.equals(chains.known(name));
        stored.addAlias(
                name,
                alias,
                !isNew,
                keepsChain ? List.of() : chain.stream().map(Chains::decode).toList());
        stored.key(name).ifPresent(key -> deleted.remove(new KeyEntry(name, alias, key.created())));
    }

    private String nameOf(SplitKey key) {
        String name = key.key().name();
        if (stored.key(name).isEmpty() || !home.privateKey(name).equals(key)) {
            throw refusal("The " + key + " is derived, deleted, or kept in another home. To move keys, back up that"
                    + " home and restore it here.");
        }
        return name;
    }

    private boolean isCurrent(Entry entry) {
        return !(entry instanceof KeyEntry key)
                || stored.key(key.name())
                        .filter(now -> Catalog.entriesOf(now).contains(key))
                        .isPresent();
    }

    private Catalog current() {
        return stored.mayHaveChanged() ? reread() : catalog;
    }

    private Catalog reread() {
        catalog = new Catalog(stored, deleted);
        return catalog;
    }

    private static SigningException taken(String alias) {
        return new SigningException(
                ErrorCode.ALREADY_EXISTS,
                "The alias '" + alias + "' belongs to a key, which overwriting would destroy. Choose another alias, or"
                        + " delete that entry first.");
    }

    private static SigningException refusal(String message) {
        return new SigningException(ErrorCode.BAD_INPUT, message);
    }
}
