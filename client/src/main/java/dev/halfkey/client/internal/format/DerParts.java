package dev.halfkey.client.internal.format;

import dev.halfkey.client.internal.format.KeyFile.Kind;
import dev.halfkey.client.internal.format.KeyFile.Part;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.asn1.ASN1BitString;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1InputStream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;

/** Tells keys and certificates in DER apart by their structure. */
final class DerParts {
    private static final byte SEQUENCE_TAG = 0x30;
    private static final int RSA_PRIVATE_FIELDS = 9;
    private static final int REQUEST_FIELDS = 4;

    private DerParts() {}

    /** Returns one key or several certificates, or nothing if the bytes are something else. */
    static List<Part> read(byte[] bytes) throws IOException {
        List<ASN1Sequence> sequences = sequences(bytes);
        List<Part> parts = new ArrayList<>();
        for (ASN1Sequence sequence : sequences) {
            Optional<Kind> kind = sequence.size() < 2 ? Optional.empty() : kind(sequence);
            if (kind.isPresent() && (kind.get() == Kind.CERTIFICATE || sequences.size() == 1)) {
                parts.add(new Part(kind.get(), sequence.getEncoded()));
            } else if (parts.isEmpty()) {
                // Only after a certificate is anything passed over: OpenSSL appends its trust settings there.
                break;
            }
        }
        return parts;
    }

    /** Returns nothing unless the bytes are sequences, with at most white space after them. */
    private static List<ASN1Sequence> sequences(byte[] bytes) {
        List<ASN1Sequence> sequences = new ArrayList<>();
        ByteArrayInputStream rest = new ByteArrayInputStream(bytes);
        try (ASN1InputStream in = new ASN1InputStream(rest, bytes.length)) {
            while (rest.available() > 0 && bytes[bytes.length - rest.available()] == SEQUENCE_TAG) {
                sequences.add(ASN1Sequence.getInstance(in.readObject()));
            }
        } catch (IOException | RuntimeException e) {
            return List.of();
        }
        return new String(rest.readAllBytes(), StandardCharsets.US_ASCII).isBlank() ? sequences : List.of();
    }

    private static Optional<Kind> kind(ASN1Sequence sequence) {
        ASN1Encodable first = sequence.getObjectAt(0);
        ASN1Encodable second = sequence.getObjectAt(1);
        if (first instanceof ASN1Integer version) {
            if (sequence.size() == RSA_PRIVATE_FIELDS) {
                throw Refusals.foreign("an RSA key");
            }
            if (second instanceof ASN1Sequence && version.hasValue(3)) {
                throw Refusals.bad("This is a PKCS#12 store. Take the key out with 'openssl pkcs12 -in FILE'.");
            }
            if (second instanceof ASN1Sequence) {
                return Optional.of(Kind.PKCS8);
            }
            return second instanceof ASN1OctetString ? Optional.of(Kind.SEC1) : Optional.empty();
        }
        if (!(first instanceof ASN1Sequence body)) {
            return first.equals(PKCSObjectIdentifiers.signedData) ? Optional.of(Kind.PKCS7) : Optional.empty();
        }
        if (second instanceof ASN1Sequence) {
            return Optional.of(body.size() > REQUEST_FIELDS ? Kind.CERTIFICATE : Kind.CERTIFICATE_REQUEST);
        }
        if (second instanceof ASN1BitString) {
            return Optional.of(Kind.PUBLIC_KEY);
        }
        return second instanceof ASN1OctetString ? Optional.of(Kind.ENCRYPTED_PKCS8) : Optional.empty();
    }
}
