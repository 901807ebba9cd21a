package dev.halfkey.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Splits a list of alternative names at its commas. A URI may hold commas of its own. */
final class NameLists {
    private static final Pattern COMMA = Pattern.compile("(?<!\\\\),");

    /** A URI that has reached its path or query, or one without a host, such as a URN. */
    private static final Pattern OPEN_URI = Pattern.compile("(?is)\\s*(.*://[^/?#]*[/?#].*|uri *[:=](?!.*://).*)");

    /** A space, a prefix or a scheme, none of which would follow a comma within a URI. */
    private static final Pattern NEW_NAME =
            Pattern.compile("(?is)(\\s|(dns|ip|email|uri|othername)( address|\\.\\d+)? *[:=]|[a-z][a-z0-9+.-]*://).*");

    /** A host, mailbox or address without a prefix. */
    private static final Pattern LIKELY_NAME =
            Pattern.compile("localhost|[^/?=&]*[.@][^/?=&]*|[\\p{XDigit}]*:[\\p{XDigit}]*:[\\p{XDigit}:]*");

    private NameLists() {}

    static List<String> split(String list, Terminal terminal) {
        List<String> names = new ArrayList<>();
        for (String piece : COMMA.splitAsStream(list).toList()) {
            String text = piece.replace("\\,", ",");
            int last = names.size() - 1;
            if (last < 0
                    || !OPEN_URI.matcher(names.get(last)).matches()
                    || NEW_NAME.matcher(text).matches()) {
                names.add(text);
            } else if (LIKELY_NAME.matcher(text).matches()) {
                terminal.note("Taking '" + text + "' as a name of its own. If it belongs to the URI before it, write"
                        + " the comma as \\, and make the request again.");
                names.add(text);
            } else {
                names.set(last, names.get(last) + "," + text);
            }
        }
        return names;
    }
}
