package dev.halfkey.cli;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import javax.security.auth.x500.X500Principal;

/** Reads a subject in the form of RFC 4514, or in OpenSSL's form with slashes. */
final class DistinguishedNames {
    /** Each line has an attribute's identifier, and the names for it that OpenSSL accepts and the JDK does not. */
    private static final Map<String, String> KEYWORDS = keywords("""
            2.5.4.3 commonName
            2.5.4.4 SN
            2.5.4.6 countryName
            2.5.4.7 localityName
            2.5.4.8 stateOrProvinceName
            2.5.4.9 streetAddress
            2.5.4.10 organizationName
            2.5.4.11 organizationalUnitName
            2.5.4.12 title
            2.5.4.13 description
            2.5.4.15 businessCategory
            2.5.4.17 postalCode
            2.5.4.18 postOfficeBox
            2.5.4.20 telephoneNumber
            2.5.4.41 name
            2.5.4.42 GN
            2.5.4.44 generationQualifier
            2.5.4.65 pseudonym
            2.5.4.72 role
            2.5.4.97 organizationIdentifier
            0.9.2342.19200300.100.1.1 userId
            0.9.2342.19200300.100.1.25 domainComponent
            1.2.840.113549.1.9.1 E
            1.2.840.113549.1.9.2 unstructuredName
            1.2.840.113549.1.9.8 unstructuredAddress
            1.3.6.1.4.1.311.60.2.1.1 jurisdictionL jurisdictionLocalityName
            1.3.6.1.4.1.311.60.2.1.2 jurisdictionST jurisdictionStateOrProvinceName
            1.3.6.1.4.1.311.60.2.1.3 jurisdictionC jurisdictionCountryName
            """);

    private static final Pattern SLASH = Pattern.compile("(?<!\\\\)/");

    /** A plus joins two attributes only if a name and an equals sign follow it, which leaves "C++ Ltd" whole. */
    private static final Pattern PLUS = Pattern.compile("(?<!\\\\)\\+(?=[A-Za-z]+=)");

    private DistinguishedNames() {}

    static X500Principal parse(String text) {
        String name = text.startsWith("/") ? fromOpenSsl(text) : text;
        try {
            return new X500Principal(name, KEYWORDS);
        } catch (IllegalArgumentException e) {
            throw Subcommand.bad("'" + text + "' is not a distinguished name. " + advice(name, text.startsWith("/")));
        }
    }

    /** OpenSSL lists the parts in the opposite order to RFC 4514, and leaves out those without a value. */
    private static String fromOpenSsl(String text) {
        List<String> parts = new ArrayList<>();
        for (String part : SLASH.split(text, -1)) {
            List<String> attributes = new ArrayList<>();
            for (String attribute : PLUS.split(part, -1)) {
                int start = attribute.indexOf('=') + 1;
                String value = attribute.substring(start).replaceAll("\\\\([/+,=])", "$1");
                if (!value.isEmpty()) {
                    attributes.add(attribute.substring(0, start) + Rdn.escapeValue(value));
                }
            }
            if (!attributes.isEmpty()) {
                parts.add(0, String.join("+", attributes));
            }
        }
        return String.join(",", parts);
    }

    private static String advice(String name, boolean slashes) {
        String general = slashes
                ? "Write it like /O=Example/CN=example.com, with a backslash before any slash in a value."
                : "Write it like CN=example.com,O=Example, with a backslash before any comma in a value.";
        try {
            return new LdapName(name)
                    .getRdns().stream()
                            .map(Rdn::getType)
                            .filter(type -> !isKnown(type))
                            .map(type -> "The attribute '" + type + "' is unknown. Check its spelling, or give its"
                                    + " dotted identifier, as in 2.5.4.15=value.")
                            .findFirst()
                            .orElse(general);
        } catch (InvalidNameException | IllegalArgumentException e) {
            return general;
        }
    }

    private static boolean isKnown(String type) {
        try {
            return !new X500Principal(type + "=x", KEYWORDS).getName().isEmpty();
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    private static Map<String, String> keywords(String table) {
        Map<String, String> keywords = new HashMap<>();
        table.lines()
                .map(line -> List.of(line.split(" ")))
                .forEach(words -> words.subList(1, words.size())
                        .forEach(word -> keywords.put(word.toUpperCase(Locale.ROOT), words.get(0))));
        return Map.copyOf(keywords);
    }
}
