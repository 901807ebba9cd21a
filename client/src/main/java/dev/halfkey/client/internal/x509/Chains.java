package dev.halfkey.client.internal.x509;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import javax.security.auth.x500.X500Principal;

/** Puts certificate chains in order, and converts them to and from their stored form. It decides nothing on trust. */
public final class Chains {
    private static final int MAX_CERTIFICATES = 32;

    private Chains() {}

    /**
     * Returns certificates as a chain: the leaf, then each one's issuer. Of several for one key, it keeps the one that
     * is valid, and then the one that lasts longest. It refuses a set with no leaf for the key, or with an unrelated
     * certificate in it: tools would sign with it, report success, and fail to verify.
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
        IssuerGraph graph = new IssuerGraph(all);
        List<X509Certificate> leaves =
                all.stream().filter(certificate -> isFor(certificate, key)).toList();
        List<X509Certificate> chain = leaves.stream()
                .max(Comparator.comparing((X509Certificate leaf) -> !graph.isSelfSigned(leaf))
                        .thenComparing(graph.preference()))
                .map(graph::climb)
                .orElseThrow(() -> new SigningException(
                        ErrorCode.BAD_INPUT,
                        "No certificate here is for key '" + name + "': the one for '"
                                + all.get(0).getSubjectX500Principal()
                                + "' holds another public key. Have one issued from this key's own request."));
        leaves.stream()
                .filter(leaf -> graph.isValid(leaf) && !graph.isSelfSigned(leaf))
                .forEach(leaf -> checkOneSubject(name, chain, leaf));
        List<X509Certificate> related = graph.withAllIssuers(leaves);
        for (X509Certificate certificate : all) {
            if (related.stream().noneMatch(link -> isFor(certificate, link.getPublicKey()))) {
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

    /** A renewal keeps its subject. Between valid certificates for two subjects, only the caller can choose. */
    private static void checkOneSubject(String name, List<X509Certificate> chain, X509Certificate rival) {
        X500Principal subject = chain.get(0).getSubjectX500Principal();
        if (!chain.contains(rival) && !rival.getSubjectX500Principal().equals(subject)) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The certificates for '" + subject + "' and '" + rival.getSubjectX500Principal()
                            + "' are both valid for key '" + name + "', which has one chain. Remove one of them.");
        }
    }
}
