package dev.halfkey.jca;

import dev.halfkey.ErrorCode;
import dev.halfkey.Hash;
import dev.halfkey.SigningException;
import dev.halfkey.client.WholeKey;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.client.internal.x509.Chains;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.jca.Catalog.Entry;
import dev.halfkey.jca.Catalog.KeyEntry;
import dev.halfkey.jca.Catalog.Trusted;
import dev.halfkey.jca.HomeIndex.KeySummary;
import dev.halfkey.proto.store.CertificateRecord;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.charset.StandardCharsets;
import java.security.Key;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.UnaryOperator;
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
    private final HomeIndex<KeySummary> keys;
    private final HomeIndex<CertificateRecord> certificates;
    private Catalog catalog;

    Entries(Settings settings, KeyMaker maker, OpenHome home) {
        this.settings = settings;
        this.maker = maker;
        this.home = home;
        this.chains = new KeyChains(home);
        this.keys = HomeIndex.ofKeys(home.engine());
        this.certificates = HomeIndex.ofCertificates(home.engine());
        this.catalog = scan();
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
                throw refusal("A Halfkey key has no password of its own. The home's passphrase guards them all.");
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
        // An alias may be any text, and a file name may not.
        String name = HexFormat.of().formatHex(Hash.SHA256.newDigest().digest(alias.getBytes(StandardCharsets.UTF_8)));
        CertificateRecord stored = CertificateRecord.newBuilder()
                .setName(name)
                .setAlias(alias)
                .setCertificate(Chains.encode(certificate))
                .setCreatedMillis(System.currentTimeMillis())
                .build();
        files().locks().forHome(() -> {
            files().certificates().write(name, stored);
            return stored;
        });
        reread();
    }

    void delete(Entry entry) {
        if (entry instanceof KeyEntry key) {
            deleted.add(key);
        } else if (entry instanceof Trusted trusted) {
            files().locks().forHome(() -> {
                files().certificates().erase(trusted.stored().getName());
                return trusted;
            });
        }
        reread();
    }

    /** Removes the deleted aliases. A key goes, on every side and for good, only with the last of its aliases. */
    void commit() {
        for (KeyEntry entry : List.copyOf(deleted)) {
            files().locks().forKey(entry.name(), () -> {
                if (isCurrent(entry)) {
                    List<String> left = new ArrayList<>(Catalog.aliasesOf(stored(entry.name())));
                    left.remove(entry.alias());
                    if (left.isEmpty()) {
                        home.client().delete(entry.name());
                    } else {
                        amend(entry.name(), key -> key.clearAliases().addAllAliases(left));
                    }
                }
                return deleted.remove(entry);
            });
        }
    }

    private void split(String alias, Key key, List<Certificate> chain) {
        if (!settings.imports() || !(key instanceof PrivateKey whole)) {
            throw refusal("This is a whole " + key.getAlgorithm() + " key, not a Halfkey one. To make a split key, add"
                    + " ',generate' to the provider's argument and, in keytool, -providername Halfkey. To split this"
                    + " private key, add ',import'.");
        }
        boolean free = Wire.isName(alias) && files().keys().read(alias).isEmpty();
        String name = free ? alias : KeyMaker.randomName(home);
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
        KeyRecord bound = amend(name, key -> {
            if (key.getAliasesCount() == 0 && !isNew && !alias.equals(name)) {
                key.addAliases(name);
            }
            if (!key.getAliasesList().contains(alias)) {
                key.addAliases(alias);
            }
            return keepsChain ? key : key.clearCertificates().addAllCertificates(chain);
        });
        deleted.remove(KeyEntry.of(bound, alias));
    }

    private String nameOf(SplitKey key) {
        String name = key.key().name();
        if (home.engine().revealed(name).isEmpty() || !home.privateKey(name).equals(key)) {
            throw refusal("The " + key + " is derived, deleted, or kept in another home. To move keys, use 'halfkey"
                    + " backup' and 'halfkey restore'.");
        }
        return name;
    }

    private boolean isCurrent(Entry entry) {
        return !(entry instanceof KeyEntry key)
                || home.engine()
                        .revealed(key.name())
                        .filter(held -> held.stored().getCreatedMillis() == key.createdMillis()
                                && Catalog.aliasesOf(held.stored()).contains(key.alias()))
                        .isPresent();
    }

    private KeyRecord stored(String name) {
        return home.engine().key(name).stored();
    }

    private KeyRecord amend(String name, UnaryOperator<KeyRecord.Builder> amendment) {
        return home.engine().lifecycle().amend(name, amendment).stored();
    }

    private Home files() {
        return home.engine().home();
    }

    private Catalog current() {
        return keys.isCurrent() && certificates.isCurrent() ? catalog : reread();
    }

    private Catalog reread() {
        catalog = scan();
        return catalog;
    }

    private Catalog scan() {
        keys.scan();
        certificates.scan();
        return new Catalog(keys, certificates, deleted);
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
