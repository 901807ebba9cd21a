package dev.halfkey.client;

import dev.halfkey.Hash;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.engine.Engine;
import dev.halfkey.client.internal.keys.HeldKey;
import dev.halfkey.client.internal.keys.HomeIndex;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.client.internal.x509.Chains;
import dev.halfkey.proto.store.CertificateRecord;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.charset.StandardCharsets;
import java.security.cert.Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * What a home keeps for a {@link java.security.KeyStore}: the aliases and certificates of its keys, and trusted
 * certificates. The {@code Halfkey} provider is built on this, and most programs use that instead. Each change is one
 * durable write, and only deleting a key asks a server. Thread-safe. Methods fail with {@link SigningException}.
 */
public final class KeyStoreEntries {
    /** A key without its shares, or a trusted certificate, as it was when it was read. */
    public static final class Entry {
        private final Optional<String> keyName;
        private final List<String> aliases;
        private final long createdMillis;
        private final List<ByteString> chain;

        private Entry(KeyRecord key) {
            keyName = Optional.of(key.getName());
            aliases = List.copyOf(key.getAliasesList());
            createdMillis = key.getCreatedMillis();
            chain = key.getCertificatesCount() > 0 || key.getSelfSigned().isEmpty()
                    ? key.getCertificatesList()
                    : List.of(key.getSelfSigned());
        }

        private Entry(CertificateRecord trusted) {
            keyName = Optional.empty();
            aliases = List.of(trusted.getAlias());
            createdMillis = trusted.getCreatedMillis();
            chain = List.of(trusted.getCertificate());
        }

        /** Returns the key's name, or nothing for a trusted certificate. */
        public Optional<String> keyName() {
            return keyName;
        }

        /** Returns the aliases. A trusted certificate has one. A key without any goes by its name. */
        public List<String> aliases() {
            return aliases;
        }

        /** Returns when the entry was created. */
        public Instant created() {
            return Instant.ofEpochMilli(createdMillis);
        }

        /** Returns the certificates in DER, leaf first. A key without a chain has its self-signed one, or none. */
        public List<byte[]> chain() {
            return chain.stream().map(ByteString::toByteArray).toList();
        }
    }

    private final Engine engine;
    private final Home home;
    private final HomeIndex<Entry> keys;
    private final HomeIndex<Entry> certificates;

    private KeyStoreEntries(Engine engine) {
        this.engine = engine;
        home = engine.home();
        keys = new HomeIndex<>(
                home.keys(),
                name -> engine.created(name).filter(KeyStoreEntries::suitsX509).map(key -> new Entry(key.stored())));
        certificates = new HomeIndex<>(
                home.certificates(), name -> home.certificates().read(name).map(Entry::new));
    }

    /** Returns the entries of a client's home. They can be used for as long as the client is open. */
    public static KeyStoreEntries of(SigningClient client) {
        return new KeyStoreEntries(client.engine());
    }

    /**
     * Returns the keys that X.509 can describe, in order of name, and then the trusted certificates. It reads only the
     * records that have changed since the last call, and reports the name and error of each damaged key.
     */
    public synchronized List<Entry> list(BiConsumer<String, SigningException> onDamaged) {
        keys.scan();
        certificates.scan();
        keys.damaged().forEach(onDamaged);
        return Stream.concat(keys.records().stream(), certificates.records().stream())
                .toList();
    }

    /** Tells, at little cost, whether {@link #list} could return something other than it last did. */
    public synchronized boolean mayHaveChanged() {
        return !keys.isCurrent() || !certificates.isCurrent();
    }

    /** Returns a key by its name, if its creation has finished. */
    public Optional<Entry> key(String name) {
        return engine.created(name).map(key -> new Entry(key.stored()));
    }

    /**
     * Gives a key an alias.
     *
     * @param keepsName whether a key that has gone by its name keeps that as an alias too
     * @param chain the key's new certificates, in any order, or none to leave them as they are
     */
    public void addAlias(String name, String alias, boolean keepsName, List<? extends Certificate> chain) {
        List<ByteString> ordered = chain.isEmpty()
                ? List.of()
                : Chains.order(name, new SigningKey(engine, engine.key(name)).publicKey(), List.copyOf(chain));
        engine.lifecycle().amend(name, key -> {
            if (key.getAliasesCount() == 0 && keepsName) {
                key.addAliases(name);
            }
            if (!key.getAliasesList().contains(alias)) {
                key.addAliases(alias);
            }
            return ordered.isEmpty() ? key : key.clearCertificates().addAllCertificates(ordered);
        });
    }

    /**
     * Takes an alias from a key. With its last one, the key is {@linkplain SigningClient#delete(String) deleted} on
     * every side. Nothing happens if the key lacks the alias, or is not the one that was created at that time.
     */
    public void removeAlias(String name, Instant created, String alias) {
        home.locks().forKey(name, () -> {
            Optional<Entry> key = key(name).filter(entry -> entry.created().equals(created));
            List<String> left = new ArrayList<>();
            key.ifPresent(entry -> left.addAll(entry.aliases.isEmpty() ? List.of(name) : entry.aliases));
            if (!left.remove(alias)) {
                return false;
            }
            if (left.isEmpty()) {
                engine.delete(name, List.of());
            } else {
                engine.lifecycle().amend(name, stored -> stored.clearAliases().addAllAliases(left));
            }
            return true;
        });
    }

    /** Deletes a key on every side, unless some process has given it an alias or a chain. */
    public void deleteIfUnclaimed(String name) {
        home.locks().forKey(name, () -> {
            boolean unclaimed = engine.find(name)
                    .map(HeldKey::stored)
                    .filter(key -> key.getAliasesCount() == 0 && key.getCertificatesCount() == 0)
                    .isPresent();
            if (unclaimed) {
                engine.delete(name, List.of());
            }
            return unclaimed;
        });
    }

    /** Stores the certificate that a key shows while it has no chain, unless it has such a certificate already. */
    public void addSelfSigned(String name, Certificate certificate) {
        ByteString der = Chains.encode(certificate);
        engine.lifecycle().amend(name, key -> key.getSelfSigned().isEmpty() ? key.setSelfSigned(der) : key);
    }

    /** Stores a trusted certificate, in place of any that has this alias. */
    public void setCertificate(String alias, Certificate certificate) {
        CertificateRecord stored = CertificateRecord.newBuilder()
                .setName(recordName(alias))
                .setAlias(alias)
                .setCertificate(Chains.encode(certificate))
                .setCreatedMillis(System.currentTimeMillis())
                .build();
        home.locks().forHome(() -> {
            home.certificates().write(stored.getName(), stored);
            return stored;
        });
    }

    /** Removes a trusted certificate. */
    public void removeCertificate(String alias) {
        home.locks().forHome(() -> {
            home.certificates().erase(recordName(alias));
            return alias;
        });
    }

    /** An alias may be any text, and a record's name may not. */
    private static String recordName(String alias) {
        return HexFormat.of().formatHex(Hash.SHA256.newDigest().digest(alias.getBytes(StandardCharsets.UTF_8)));
    }

    private static boolean suitsX509(HeldKey key) {
        return key.info().algorithm().oid(key.info().curve().defaultHash()).isPresent();
    }
}
