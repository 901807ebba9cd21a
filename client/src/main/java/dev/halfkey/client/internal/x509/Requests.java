package dev.halfkey.client.internal.x509;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1IA5String;
import org.bouncycastle.asn1.ASN1PrintableString;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x500.AttributeTypeAndValue;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.ExtensionsGenerator;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.pkcs.PKCS10CertificationRequestBuilder;

/** Makes PKCS#10 certificate requests. */
public final class Requests {
    /** The attributes countryName and jurisdictionCountryName. */
    private static final Set<String> COUNTRIES = Set.of("2.5.4.6", "1.3.6.1.4.1.311.60.2.1.3");

    private Requests() {}

    /** Returns a signed request in DER. Bad input is refused before anything is signed. */
    public static byte[] create(
            Signatory key, X500Principal subject, List<String> alternativeNames, List<String> usages) {
        boolean anonymous = subject.getName().isEmpty();
        if (anonymous && alternativeNames.isEmpty()) {
            throw bad("The request names nobody. Give a subject, such as CN=example.com.");
        }
        X500Name name = X500Name.getInstance(subject.getEncoded());
        for (RDN part : name.getRDNs()) {
            List.of(part.getTypesAndValues()).forEach(Requests::checkAttribute);
        }
        GeneralName[] names = alternativeNames.stream()
                .map(AlternativeNames::parse)
                .distinct()
                .toArray(GeneralName[]::new);
        PKCS10CertificationRequestBuilder request = new PKCS10CertificationRequestBuilder(name, key.keyInfo());
        try {
            ExtensionsGenerator extensions = new ExtensionsGenerator();
            if (names.length > 0) {
                // RFC 5280, section 4.2.1.6: the extension is critical if it alone names the subject.
                extensions.addExtension(Extension.subjectAlternativeName, anonymous, new GeneralNames(names));
            }
            Usages.addTo(extensions, usages);
            if (!extensions.isEmpty()) {
                request.addAttribute(PKCSObjectIdentifiers.pkcs_9_at_extensionRequest, extensions.generate());
            }
            return request.build(key.contentSigner()).getEncoded();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** In the C locale the JVM reads every byte over 127 of an argument as the replacement character. */
    static void checkDecoded(String text) {
        if (text.indexOf('\ufffd') >= 0) {
            throw bad("'" + text + "' has characters that could not be decoded. Use a UTF-8 locale, such as"
                    + " LC_ALL=C.UTF-8.");
        }
    }

    static SigningException bad(String message) {
        return new SigningException(ErrorCode.BAD_INPUT, message);
    }

    private static void checkAttribute(AttributeTypeAndValue attribute) {
        if (!(attribute.getValue() instanceof ASN1String value)) {
            return;
        }
        String text = value.getString();
        checkDecoded(text);
        if (COUNTRIES.contains(attribute.getType().getId())
                && (text.length() != 2 || !ASN1PrintableString.isPrintableString(text))) {
            throw bad("'" + text + "' is not a country code. Use the two letters of ISO 3166, such as US.");
        }
        // X500Principal writes a question mark for each character that the attribute's type cannot hold.
        if (value instanceof ASN1IA5String && text.contains("?")) {
            throw bad("The subject's email address and domain components hold only ASCII, and one became '" + text
                    + "'. Write a domain in the form that starts with xn--.");
        }
    }
}
