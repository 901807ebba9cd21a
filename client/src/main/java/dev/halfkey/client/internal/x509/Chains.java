package dev.halfkey.client.internal.x509;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Puts certificate chains in order, and converts them to and from their stored form. It decides nothing on trust. */
public final class Chains {
    private static final int MAX_CERTIFICATES = 32;

    private Chains() {}

    /**
     * Returns certificates as a chain: the leaf, then each one's issuer. Repeats are dropped. It refuses a set with no
     * leaf for the key, or with a stranger in it: tools would sign with it, report success, and fail to verify.
     */
    public static List<ByteString> order(String name, PublicKey key, Collection<? extends Certificate> certificates) {
        List<X509Certificate> all = certificates.stream()
                .map(Chains::encode)
                .distinct()
                .map(Chains::decode)
                .toList();
        if (all.isEmpty() || all.size() > MAX_CERTIFICATES) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "There are " + all.size() + " certificates, and a chain has 1 to " + MAX_CERTIFICATES
                            + ". Give the key's certificate and its issuers.");
        }
        List<X509Certificate> chain = all.stream()
                .filter(certificate -> isFor(certificate, key))
                .map(leaf -> climb(leaf, all))
                .max(Comparator.comparingInt(List::size))
                .orElseThrow(() -> new SigningException(
                        ErrorCode.BAD_INPUT,
                        "No certificate here is for key '" + name + "': the one for '"
                                + all.get(0).getSubjectX500Principal()
                                + "' holds another public key. Have one issued from this key's own request."));
        for (X509Certificate certificate : all) {
            // A root often comes twice, self-signed and cross-signed, and the chain has room for one.
            if (!chain.contains(certificate)
                    && chain.stream().skip(1).noneMatch(link -> isFor(certificate, link.getPublicKey()))) {
                throw new SigningException(
                        ErrorCode.BAD_INPUT,
                        "The certificate for '" + certificate.getSubjectX500Principal()
                                + "' is not in the chain of key '" + name
                                + "'. Remove it, or add the issuer that links it.");
            }
        }
        return chain.stream().map(Chains::encode).toList();
    }

    /** Returns a certificate in DER. */
    public static ByteString encode(Certificate certificate) {
        if (!(certificate instanceof X509Certificate)) {
            throw new SigningException(ErrorCode.BAD_INPUT, "Only X.509 certificates can be stored.");
        }
        try {
            return ByteString.copyFrom(certificate.getEncoded());
        } catch (CertificateException e) {
            throw unreadable(e);
        }
    }

    /** Reads a certificate in DER. */
    public static X509Certificate decode(ByteString der) {
        try {
            return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(der.newInput());
        } catch (CertificateException e) {
            throw unreadable(e);
        }
    }

    static SigningException unreadable(Exception cause) {
        return new SigningException(
                ErrorCode.BAD_INPUT,
                "A certificate cannot be read (" + cause.getMessage() + "). Give X.509 in PEM, DER or PKCS#7.",
                cause);
    }

    private static boolean isFor(X509Certificate certificate, PublicKey key) {
        return Arrays.equals(certificate.getPublicKey().getEncoded(), key.getEncoded());
    }

    private static List<X509Certificate> climb(X509Certificate leaf, List<X509Certificate> all) {
        List<X509Certificate> chain = new ArrayList<>();
        Optional<X509Certificate> next = Optional.of(leaf);
        while (next.isPresent()) {
            X509Certificate link = next.get();
            chain.add(link);
            next = isSelfSigned(link)
                    ? Optional.empty()
                    : all.stream()
                            .filter(issuer -> !chain.contains(issuer) && issued(issuer, link))
                            .min(Comparator.comparing(Chains::isSelfSigned));
        }
        return chain;
    }

    private static boolean isSelfSigned(X509Certificate certificate) {
        return issued(certificate, certificate);
    }

    private static boolean issued(X509Certificate issuer, X509Certificate subject) {
        if (!subject.getIssuerX500Principal().equals(issuer.getSubjectX500Principal())) {
            return false;
        }
        // An authority may keep its name across keys, so the name alone could pick the wrong issuer.
        try {
            Signature signature = Signature.getInstance(subject.getSigAlgName());
            signature.initVerify(issuer.getPublicKey());
            signature.update(subject.getTBSCertificate());
            return signature.verify(subject.getSignature());
        } catch (GeneralSecurityException e) {
            // The JDK lacks this algorithm or curve, which leaves the name to go by.
            return true;
        }
    }
}
