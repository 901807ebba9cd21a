package dev.halfkey.cli;

import dev.halfkey.SigningException;
import java.util.List;

/** The library's errors give the next step in general words. This puts the command or option in their place. */
final class Advice {
    /** A regular expression for the library's words, and the command's words. */
    private record Rewording(String library, String command) {}

    private static final List<Rewording> ALL = List.of(
            new Rewording(
                    "Check the path, or enrol with a server first",
                    "Check the path and HALFKEY_HOME, or run 'halfkey enroll TOKEN' first"),
            new Rewording("Check the path of the home", "Check HALFKEY_HOME"),
            new Rewording("Enrol with one first", "Run 'halfkey enroll TOKEN' first"),
            new Rewording(
                    "Copy the whole token from the server's operator",
                    "Copy the whole output of 'halfkey-server invite'"),
            new Rewording("Write a plan for the grant", "$0 with --plan FILE"),
            new Rewording("If that server is lost, forget it", "If that server is lost, run 'halfkey forget' on it"),
            new Rewording("recovery key can (bring it back too|recover its share)", "$0, with 'halfkey recover'"),
            new Rewording("Replacing it needs a plan for each key, which .*approve", "$0: add --plan FILE"),
            new Rewording("plan for a lost client", "add --lost-client"),
            new Rewording("(Unknown key format .*)\\]", "$1, " + PubkeyCommand.OPENPGP + "]"),
            new Rewording("Give this one its own name", "$0 with --name"),
            new Rewording("or forget the other if", "or run 'halfkey forget' on the other if"),
            new Rewording("replace the identity of '([^']+)' with it", "add '--replace $1'"),
            new Rewording("Check the name\\. (If its share)", "See 'halfkey list'. $1"),
            new Rewording("then trust '([^']+)' again", "then run 'halfkey trust $1'"),
            new Rewording("List the key's parties(, such as)", "List the key's parties with --parties$1"));

    private Advice() {}

    /** Returns an error's message as the command shows it. */
    static String of(SigningException error) {
        return of(String.valueOf(error.getMessage()));
    }

    /** Does the same for a line that quotes such a message. */
    static String of(String line) {
        String message = line;
        for (Rewording rewording : ALL) {
            message = message.replaceAll(rewording.library(), rewording.command());
        }
        return message;
    }
}
