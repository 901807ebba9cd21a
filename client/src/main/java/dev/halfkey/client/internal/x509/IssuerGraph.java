package dev.halfkey.client.internal.x509;

import java.security.GeneralSecurityException;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Which certificates of a set issued which. The JDK's path builder cannot serve here: it needs a trusted root, and
 * refuses a chain that has expired or is on secp256k1.
 */
final class IssuerGraph {
    private final Map<X509Certificate, List<X509Certificate>> issuers = new HashMap<>();
    private final Set<X509Certificate> selfSigned = new HashSet<>();
    private final Set<X509Certificate> valid = new HashSet<>();

    /** The valid certificates from which valid issuers lead as far up as the set goes. */
    private final Set<X509Certificate> validToTheTop;

    IssuerGraph(List<X509Certificate> all) {
        for (X509Certificate subject : all) {
            if (issued(subject, subject)) {
                selfSigned.add(subject);
            } else {
                issuers.put(
                        subject,
                        all.stream().filter(issuer -> issued(issuer, subject)).toList());
            }
            if (isValidNow(subject)) {
                valid.add(subject);
            }
        }
        validToTheTop = new HashSet<>(valid);
        boolean shrunk = true;
        while (shrunk) {
            shrunk = validToTheTop.removeIf(this::hasOnlyBrokenIssuers);
        }
    }

    boolean isSelfSigned(X509Certificate certificate) {
        return selfSigned.contains(certificate);
    }

    boolean isValid(X509Certificate certificate) {
        return valid.contains(certificate);
    }

    /** Ranks certificates for the same key, the best last. A cross-signed root reaches more verifiers. */
    Comparator<X509Certificate> preference() {
        return Comparator.<X509Certificate, Boolean>comparing(validToTheTop::contains)
                .thenComparing(this::isValid)
                .thenComparing(certificate -> !isSelfSigned(certificate))
                .thenComparing(X509Certificate::getNotAfter);
    }

    /** Returns a certificate, its best issuer, and so on. */
    List<X509Certificate> climb(X509Certificate leaf) {
        List<X509Certificate> chain = new ArrayList<>();
        Optional<X509Certificate> next = Optional.of(leaf);
        while (next.isPresent()) {
            chain.add(next.get());
            next = issuersOf(next.get()).stream()
                    .filter(issuer -> !chain.contains(issuer))
                    .max(preference());
        }
        return chain;
    }

    /** Returns the certificates of every chain from these leaves. */
    List<X509Certificate> withAllIssuers(List<X509Certificate> leaves) {
        List<X509Certificate> found = new ArrayList<>(leaves);
        for (int i = 0; i < found.size(); i++) {
            found.addAll(issuersOf(found.get(i)).stream()
                    .filter(issuer -> !found.contains(issuer))
                    .toList());
        }
        return found;
    }

    private boolean hasOnlyBrokenIssuers(X509Certificate certificate) {
        List<X509Certificate> above = issuersOf(certificate);
        return !above.isEmpty() && above.stream().noneMatch(validToTheTop::contains);
    }

    private List<X509Certificate> issuersOf(X509Certificate certificate) {
        return issuers.getOrDefault(certificate, List.of());
    }

    private static boolean isValidNow(X509Certificate certificate) {
        try {
            certificate.checkValidity();
            return true;
        } catch (CertificateException e) {
            return false;
        }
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
