package dev.halfkey.jca;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.x509.Chains;
import dev.halfkey.jca.Catalog.Entry;
import dev.halfkey.jca.Catalog.KeyEntry;
import dev.halfkey.jca.Catalog.Trusted;
import dev.halfkey.shaded.protobuf.ByteString;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.security.Key;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.KeyStoreSpi;
import java.security.NoSuchAlgorithmException;
import java.security.ProviderException;
import java.security.UnrecoverableEntryException;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.Date;
import java.util.Enumeration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Fits {@link Entries} to the KeyStore interface, with the exceptions that its callers expect. Thread-safe. */
@SuppressWarnings("JavaUtilDate") // The interface demands it.
final class HomeKeyStore extends KeyStoreSpi {
    private static final String NOTE = "Halfkey keeps its entries in its home folder, not in this file.\n";
    private static final KeyStore.PasswordProtection NO_PASSWORD = new KeyStore.PasswordProtection(new char[0]);

    private final Settings settings;
    private final KeyMaker maker;
    private @Nullable Entries entries;

    /** The file that was loaded. Callers write over it when they store, and it may be a KeyStore of another kind. */
    private byte[] file = new byte[0];

    HomeKeyStore(Settings settings, KeyMaker maker) {
        this.settings = settings;
        this.maker = maker;
    }

    /** Without any passphrase the store stays locked, because keytool loads a file once before it asks for one. */
    @Override
    public synchronized void engineLoad(@Nullable InputStream stream, char @Nullable [] password) throws IOException {
        file = stream == null ? new byte[0] : stream.readAllBytes();
        entries = null;
        try {
            unlock(password);
        } catch (SigningException e) {
            // By the contract of KeyStore.load, this cause is how callers tell a wrong password from a damaged store.
            throw new IOException(e.getMessage(), e.code() == ErrorCode.WRONG_PASSPHRASE ? unrecoverable(e) : e);
        }
    }

    @Override
    public synchronized void engineStore(@Nullable OutputStream stream, char @Nullable [] password) throws IOException {
        // Whatever fails below, the caller has already emptied its file.
        if (stream != null) {
            stream.write(file.length > 0 ? file : NOTE.getBytes(StandardCharsets.US_ASCII));
            stream.flush();
        }
        try {
            Entries open = unlock(password).orElseThrow(OpenHome::locked);
            // To callers this is a copy under another password. Here it would lock every other user out of the home.
            if (open.home().isOtherPassword(password)) {
                throw new SigningException(
                        ErrorCode.BAD_INPUT,
                        "A KeyStore cannot change a home's passphrase. Change it on the home itself.");
            }
            open.commit();
        } catch (SigningException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public void engineStore(KeyStore.@Nullable LoadStoreParameter parameter) throws IOException {
        engineStore(
                null,
                parameter != null && parameter.getProtectionParameter() instanceof KeyStore.PasswordProtection given
                        ? given.getPassword()
                        : null);
    }

    @Override
    public synchronized @Nullable Key engineGetKey(String alias, char @Nullable [] password)
            throws UnrecoverableKeyException {
        try {
            Entries open = unlock(password).orElseThrow(OpenHome::locked);
            return open.find(alias).orElse(null) instanceof KeyEntry key
                    ? open.home().privateKey(key.name())
                    : null;
        } catch (SigningException e) {
            throw unrecoverable(e);
        }
    }

    @Override
    public Certificate @Nullable [] engineGetCertificateChain(String alias) {
        return read(open -> open.find(alias)
                        .map(entry ->
                                entry instanceof KeyEntry key ? open.chains().of(key.name()) : null))
                .orElse(null);
    }

    @Override
    public @Nullable Certificate engineGetCertificate(String alias) {
        if (find(alias).orElse(null) instanceof Trusted trusted) {
            return Chains.decode(trusted.certificate());
        }
        Certificate[] chain = engineGetCertificateChain(alias);
        return chain == null ? null : chain[0];
    }

    @Override
    public @Nullable String engineGetCertificateAlias(Certificate certificate) {
        if (!(certificate instanceof X509Certificate)) {
            return null;
        }
        ByteString wanted = Chains.encode(certificate);
        return read(open -> open.aliasOf(wanted)).orElse(null);
    }

    @Override
    public @Nullable Date engineGetCreationDate(String alias) {
        return find(alias).map(entry -> Date.from(entry.created())).orElse(null);
    }

    @Override
    public KeyStore.@Nullable Entry engineGetEntry(String alias, KeyStore.@Nullable ProtectionParameter protection)
            throws KeyStoreException, NoSuchAlgorithmException, UnrecoverableEntryException {
        return super.engineGetEntry(alias, protection == null && engineIsKeyEntry(alias) ? NO_PASSWORD : protection);
    }

    /** The inherited method would ask for a key's certificate, which may cost a signature. */
    @Override
    public boolean engineEntryInstanceOf(String alias, Class<? extends KeyStore.Entry> type) {
        return type == KeyStore.PrivateKeyEntry.class
                ? engineIsKeyEntry(alias)
                : type == KeyStore.TrustedCertificateEntry.class && engineIsCertificateEntry(alias);
    }

    @Override
    public Enumeration<String> engineAliases() {
        return Collections.enumeration(read(Entries::all).keySet());
    }

    @Override
    public int engineSize() {
        return read(Entries::all).size();
    }

    @Override
    public boolean engineContainsAlias(String alias) {
        return find(alias).isPresent();
    }

    @Override
    public boolean engineIsKeyEntry(String alias) {
        return find(alias).orElse(null) instanceof KeyEntry;
    }

    @Override
    public boolean engineIsCertificateEntry(String alias) {
        return find(alias).orElse(null) instanceof Trusted;
    }

    @Override
    public void engineSetKeyEntry(String alias, Key key, char @Nullable [] password, Certificate @Nullable [] chain)
            throws KeyStoreException {
        change(open -> open.setKey(alias, key, password, chain == null ? List.of() : List.of(chain)));
    }

    @Override
    public void engineSetKeyEntry(String alias, byte[] key, Certificate[] chain) throws KeyStoreException {
        throw new KeyStoreException("Halfkey cannot store a key that is already protected. Pass the PrivateKey.");
    }

    @Override
    public void engineSetCertificateEntry(String alias, Certificate certificate) throws KeyStoreException {
        change(open -> open.setCertificate(alias, certificate));
    }

    @Override
    public void engineSetEntry(String alias, KeyStore.Entry entry, KeyStore.@Nullable ProtectionParameter protection)
            throws KeyStoreException {
        boolean isKey = !(entry instanceof KeyStore.TrustedCertificateEntry);
        boolean hasPassword = protection instanceof KeyStore.PasswordProtection given && given.getPassword() != null;
        super.engineSetEntry(alias, entry, isKey && !hasPassword ? NO_PASSWORD : protection);
    }

    @Override
    public void engineDeleteEntry(String alias) throws KeyStoreException {
        change(open -> open.find(alias).ifPresent(open::delete));
    }

    private Optional<Entries> unlock(char @Nullable [] password) {
        if (entries == null) {
            OpenHome.open(settings, password).ifPresent(home -> {
                entries = new Entries(settings, maker, home);
                maker.use(home);
            });
        }
        return Optional.ofNullable(entries);
    }

    private Optional<Entry> find(String alias) {
        return read(open -> open.find(alias));
    }

    private synchronized <T> T read(Function<Entries, T> query) {
        try {
            return query.apply(unlock(null).orElseThrow(OpenHome::locked));
        } catch (SigningException e) {
            throw new ProviderException(e.getMessage(), e);
        }
    }

    private synchronized void change(Consumer<Entries> change) throws KeyStoreException {
        try {
            change.accept(unlock(null).orElseThrow(OpenHome::locked));
        } catch (SigningException e) {
            throw new KeyStoreException(e.getMessage(), e);
        }
    }

    private static UnrecoverableKeyException unrecoverable(SigningException cause) {
        UnrecoverableKeyException failure = new UnrecoverableKeyException(cause.getMessage());
        failure.initCause(cause);
        return failure;
    }
}
