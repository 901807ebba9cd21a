package dev.halfkey.client.internal.x509;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.ExtensionsGenerator;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;

/** Key usages and extended key usages, by their names in RFC 5280, sections 4.2.1.3 and 4.2.1.12. */
final class Usages {
    private Usages() {}

    static void addTo(ExtensionsGenerator extensions, List<String> names) throws IOException {
        int bits = 0;
        Set<KeyPurposeId> purposes = new LinkedHashSet<>();
        for (String name : names) {
            switch (name.strip().toLowerCase(Locale.ROOT)) {
                case "digitalsignature" -> bits |= KeyUsage.digitalSignature;
                case "nonrepudiation", "contentcommitment" -> bits |= KeyUsage.nonRepudiation;
                case "keycertsign" -> bits |= KeyUsage.keyCertSign;
                case "crlsign" -> bits |= KeyUsage.cRLSign;
                case "serverauth" -> purposes.add(KeyPurposeId.id_kp_serverAuth);
                case "clientauth" -> purposes.add(KeyPurposeId.id_kp_clientAuth);
                case "codesigning" -> purposes.add(KeyPurposeId.id_kp_codeSigning);
                case "emailprotection" -> purposes.add(KeyPurposeId.id_kp_emailProtection);
                case "timestamping" -> purposes.add(KeyPurposeId.id_kp_timeStamping);
                case "ocspsigning" -> purposes.add(KeyPurposeId.id_kp_OCSPSigning);
                case "keyencipherment", "dataencipherment", "keyagreement", "encipheronly", "decipheronly" ->
                    throw Requests.bad("This key only signs, so it cannot serve for " + name + ". Leave that out.");
                default -> purposes.add(byIdentifier(name));
            }
        }
        if (bits != 0) {
            extensions.addExtension(Extension.keyUsage, true, new KeyUsage(bits));
        }
        if ((bits & KeyUsage.keyCertSign) != 0) {
            // RFC 5280, section 4.2.1.3: only an authority may have this usage.
            extensions.addExtension(Extension.basicConstraints, true, new BasicConstraints(true));
        }
        if (!purposes.isEmpty()) {
            // RFC 3161, section 2.3: the extension is critical for time stamping.
            extensions.addExtension(
                    Extension.extendedKeyUsage,
                    purposes.contains(KeyPurposeId.id_kp_timeStamping),
                    new ExtendedKeyUsage(purposes.toArray(KeyPurposeId[]::new)));
        }
    }

    private static KeyPurposeId byIdentifier(String name) {
        ASN1ObjectIdentifier id = ASN1ObjectIdentifier.tryFromID(name.strip());
        if (id == null) {
            throw Requests.bad("'" + name + "' is not a usage. Use digitalSignature, nonRepudiation, keyCertSign,"
                    + " cRLSign, serverAuth, clientAuth, codeSigning, emailProtection, timeStamping, OCSPSigning or a"
                    + " dotted identifier.");
        }
        return KeyPurposeId.getInstance(id);
    }
}
