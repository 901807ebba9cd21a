package dev.halfkey.internal.identity;

import dev.halfkey.proto.store.StoredIdentity;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.NamedParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.function.Predicate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * TLS 1.3 in which both ends prove an Ed25519 key. Names, dates and authorities play no part.
 *
 * <p>It names the JDK's providers, whatever an application has put ahead of them. Both ends rely on how the JDK's TLS
 * behaves, and that TLS takes only keys whose algorithm has the JDK's name for it.
 */
public final class PinnedTls {
    private PinnedTls() {}

    /** The peer proved a key other than the pinned one. */
    public static final class WrongPin extends CertificateException {
        private static final long serialVersionUID = 1L;

        WrongPin() {
            super("The peer's key is not the pinned one");
        }
    }

    /**
     * Returns a context that presents an identity.
     *
     * @param accepted which peers may finish the handshake; a server lets all, and authorises each request by pin
     */
    public static SSLContext context(Identity self, Predicate<Pin> accepted) {
        try {
            SSLContext context = SSLContext.getInstance("TLSv1.3", "SunJSSE");
            context.init(new KeyManager[] {new OneKey(self.stored())}, new TrustManager[] {new Pins(accepted)}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(
                    "TLS 1.3 with Ed25519 needs the JDK's providers SunJSSE, SunEC and SUN. Keep them installed.", e);
        }
    }

    /** Returns the settings for both ends. */
    public static SSLParameters parameters() {
        SSLParameters parameters = new SSLParameters(
                new String[] {"TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256"}, new String[] {"TLSv1.3"});
        parameters.setNeedClientAuth(true);
        return parameters;
    }

    private static final class OneKey extends X509ExtendedKeyManager {
        private static final String ALIAS = "identity";

        private final PrivateKey key;
        private final X509Certificate certificate;

        OneKey(StoredIdentity identity) throws GeneralSecurityException {
            KeyFactory keys = KeyFactory.getInstance("Ed25519", "SunEC");
            key = keys.generatePrivate(new EdECPrivateKeySpec(
                    NamedParameterSpec.ED25519, identity.getSeed().toByteArray()));
            X509Certificate parsed = (X509Certificate) CertificateFactory.getInstance("X.509", "SUN")
                    .generateCertificate(identity.getCertificate().newInput());
            certificate = new CertificateWithKey(
                    parsed,
                    keys.generatePublic(
                            new X509EncodedKeySpec(parsed.getPublicKey().getEncoded())));
        }

        private @Nullable String aliasFor(String... keyTypes) {
            for (String keyType : keyTypes) {
                if (keyType.equals(key.getAlgorithm())) {
                    return ALIAS;
                }
            }
            return null;
        }

        @Override
        public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
            return aliasFor(keyTypes);
        }

        @Override
        public @Nullable String chooseEngineClientAlias(String[] keyTypes, Principal[] issuers, SSLEngine engine) {
            return aliasFor(keyTypes);
        }

        @Override
        public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
            return aliasFor(keyType);
        }

        @Override
        public @Nullable String chooseEngineServerAlias(String keyType, Principal[] issuers, SSLEngine engine) {
            return aliasFor(keyType);
        }

        @Override
        public String[] getClientAliases(String keyType, Principal[] issuers) {
            return new String[] {ALIAS};
        }

        @Override
        public String[] getServerAliases(String keyType, Principal[] issuers) {
            return new String[] {ALIAS};
        }

        @Override
        public X509Certificate[] getCertificateChain(String alias) {
            return new X509Certificate[] {certificate};
        }

        @Override
        public PrivateKey getPrivateKey(String alias) {
            return key;
        }
    }

    private static final class Pins extends X509ExtendedTrustManager {
        private final Predicate<Pin> accepted;

        Pins(Predicate<Pin> accepted) {
            this.accepted = accepted;
        }

        private void check(X509Certificate[] chain) throws CertificateException {
            if (!accepted.test(Pin.of(chain[0]))) {
                throw new WrongPin();
            }
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
            check(chain);
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
                throws CertificateException {
            check(chain);
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
                throws CertificateException {
            check(chain);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
            check(chain);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
                throws CertificateException {
            check(chain);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
                throws CertificateException {
            check(chain);
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
