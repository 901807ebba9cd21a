package dev.halfkey.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Store a key's certificate chain, or print the stored one.",
        footer = {"  halfkey cert web chain.pem", "  halfkey cert web > chain.pem"})
final class CertCommand extends KeyCommand {
    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "CHAIN_FILE",
            description = "PEM, DER or PKCS#7, in any order; - is standard input.")
    @Nullable
    String file;

    @Override
    void runOnKey(Terminal terminal) {
        byte[] content = file == null ? new byte[0] : Streams.readSmall(file, terminal);
        try (SigningClient client = open(terminal)) {
            SigningKey key = client.key(name);
            if (file == null) {
                print(key.certificates(), terminal);
                return;
            }
            try {
                key.storeCertificates(content);
            } catch (SigningException e) {
                throw e.code() == ErrorCode.BAD_INPUT ? Streams.about(file, e) : e;
            }
            report(key.certificates(), terminal);
        }
    }

    private void print(List<X509Certificate> chain, Terminal terminal) {
        if (chain.isEmpty()) {
            throw new SigningException(
                    ErrorCode.NOT_FOUND, "Key '" + name + "' has no certificates. Request one with 'halfkey csr'.");
        }
        try {
            for (X509Certificate certificate : chain) {
                terminal.result(Pem.of("CERTIFICATE", certificate.getEncoded()));
            }
        } catch (CertificateEncodingException e) {
            throw new IllegalStateException("A certificate that was read cannot be written", e);
        }
    }

    @SuppressWarnings("JavaUtilDate") // Certificates give no other kind.
    private void report(List<X509Certificate> chain, Terminal terminal) {
        X509Certificate leaf = chain.get(0);
        Instant now = Instant.now();
        Instant expiry = leaf.getNotAfter().toInstant();
        terminal.note("Stored a chain of " + chain.size() + " for key '" + name + "': " + leaf.getSubjectX500Principal()
                + (expiry.isAfter(now) ? ", valid until " : ", which expired at ") + expiry + ".");
        for (X509Certificate link : chain) {
            Instant from = link.getNotBefore().toInstant();
            Instant until = link.getNotAfter().toInstant();
            if (now.isBefore(from) || now.isAfter(until)) {
                terminal.note("Verifiers will refuse this chain today: the certificate for '"
                        + link.getSubjectX500Principal() + "' is valid from " + from + " to " + until + ".");
            }
        }
    }
}
