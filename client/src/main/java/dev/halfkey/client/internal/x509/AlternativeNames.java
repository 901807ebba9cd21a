package dev.halfkey.client.internal.x509;

import dev.halfkey.SigningException;
import java.net.IDN;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.OtherName;
import org.bouncycastle.util.IPAddress;

/** Reads subject alternative names (RFC 5280, section 4.2.1.6) as OpenSSL writes them, or without a prefix. */
final class AlternativeNames {
    /** OpenSSL's configuration files number their names, as in {@code DNS.1 = example.com}. */
    private static final Pattern PREFIXED =
            Pattern.compile("(?is)(dns|ip|email|uri|othername)(?: address|\\.\\d+)? *[:=](.*)");

    private static final Pattern HOST = Pattern.compile("(\\*\\.)?[\\w-]+(\\.[\\w-]+)*+");
    private static final Pattern DOTTED_NUMBERS = Pattern.compile("[0-9.]+");

    /** RFC 5321, section 4.1.2. Only a quoted local part has a colon, so an unknown prefix cannot pass for one. */
    private static final Pattern MAILBOX = Pattern.compile("([\\w.!#$%&'*+/=?^`{|}~-]+|\"[!-?A-~]+\")@[\\w.-]+");

    private static final Pattern OTHER_NAME = Pattern.compile("(?i)([^;]+);UTF8(?:String)?:(.+)");
    private static final String USER_PRINCIPAL_NAME = "1.3.6.1.4.1.311.20.2.3";

    /**
     * The deviation characters of Unicode's UTS #46: sharp s, final sigma and the two joiners. The JDK follows
     * IDNA2003, which replaces or drops them, and so names another domain than registries and browsers do.
     */
    private static final Pattern DEVIATION = Pattern.compile("[\\u00df\\u1e9e\\u03c2\\u200c\\u200d]");

    private AlternativeNames() {}

    static GeneralName parse(String text) {
        Requests.checkDecoded(text);
        String name = text.strip();
        Matcher prefixed = PREFIXED.matcher(name);
        Optional<GeneralName> parsed;
        if (prefixed.matches()) {
            parsed = ofKind(prefixed.group(1), prefixed.group(2).strip());
        } else {
            parsed = name.contains("://")
                    ? uri(name)
                    : address(name).or(() -> mailbox(name)).or(() -> host(name));
        }
        return parsed.orElseThrow(() -> invalid(
                text,
                "Write it like DNS:example.com, IP:192.0.2.1, email:ops@example.com or URI:spiffe://example.com/api."));
    }

    private static Optional<GeneralName> ofKind(String kind, String value) {
        return switch (kind.toLowerCase(Locale.ROOT)) {
            case "dns" -> host(value);
            case "ip" -> address(value);
            case "email" -> mailbox(value);
            case "uri" -> uri(value);
            default -> Optional.of(otherName(value));
        };
    }

    private static Optional<GeneralName> host(String value) {
        if (DEVIATION.matcher(value).find() && !value.contains("@")) {
            throw invalid(
                    value,
                    "The two standards for international domains turn it into different names. Write the domain in"
                            + " the form that starts with xn--, as its registrar shows it.");
        }
        try {
            return Optional.of(IDN.toASCII(value))
                    .filter(HOST.asMatchPredicate())
                    .filter(DOTTED_NUMBERS.asMatchPredicate().negate())
                    .map(ascii -> new GeneralName(GeneralName.dNSName, ascii));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static Optional<GeneralName> address(String value) {
        return Optional.of(value).filter(IPAddress::isValid).map(ip -> new GeneralName(GeneralName.iPAddress, ip));
    }

    private static Optional<GeneralName> mailbox(String value) {
        if (value.contains("@") && !value.matches("\\p{ASCII}*")) {
            throw invalid(value, "An email name holds only ASCII. Write its domain in the form that starts with xn--.");
        }
        return Optional.of(value)
                .filter(MAILBOX.asMatchPredicate())
                .map(mailbox -> new GeneralName(GeneralName.rfc822Name, mailbox));
    }

    private static Optional<GeneralName> uri(String value) {
        try {
            return Optional.of(new URI(value))
                    .filter(URI::isAbsolute)
                    .map(uri -> new GeneralName(GeneralName.uniformResourceIdentifier, uri.toASCIIString()));
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }

    private static GeneralName otherName(String value) {
        Matcher parts = OTHER_NAME.matcher(value);
        String type = parts.matches() ? parts.group(1).strip() : "";
        ASN1ObjectIdentifier id =
                ASN1ObjectIdentifier.tryFromID(type.equalsIgnoreCase("msUPN") ? USER_PRINCIPAL_NAME : type);
        if (id == null) {
            throw invalid(
                    "otherName:" + value,
                    "Write it like otherName:msUPN;UTF8:user@example.com, with msUPN or a dotted identifier.");
        }
        return new GeneralName(GeneralName.otherName, new OtherName(id, new DERUTF8String(parts.group(2))));
    }

    private static SigningException invalid(String name, String advice) {
        return Requests.bad("'" + name + "' is not a valid alternative name. " + advice);
    }
}
