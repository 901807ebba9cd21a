package dev.halfkey.client.internal.cli;

import dev.halfkey.common.Prompt;
import dev.halfkey.common.Text;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Where one passphrase comes from: the file that an option names, or else a variable, or else a prompt. */
record Passphrase(String prompt, String option, @Nullable String file, String variable) {
    /** Returns a passphrase that exists already. The caller wipes it. */
    char[] read(Terminal terminal) {
        char[] given = given(terminal);
        return given != null ? given : ask(prompt, terminal);
    }

    /** Returns a new passphrase. A typed one is asked for twice, since a slip would lock the keys away for good. */
    char[] choose(Terminal terminal) {
        char[] given = given(terminal);
        if (given != null) {
            return given;
        }
        char[] first = ask(prompt, terminal);
        char[] second = ask("Again", terminal);
        boolean same = Arrays.equals(first, second);
        Arrays.fill(second, '\0');
        if (!same) {
            Arrays.fill(first, '\0');
            throw Subcommand.bad("The two passphrases differ. Try again.");
        }
        return first;
    }

    /** Returns the passphrase if it needs no prompt. */
    char @Nullable [] given(Terminal terminal) {
        if (file != null) {
            String line = Text.decode(Streams.readSmall(file, terminal))
                    .lines()
                    .findFirst()
                    .orElse("");
            if (line.isEmpty()) {
                throw Subcommand.bad("The first line of " + file + " is empty. Put the passphrase there.");
            }
            return decoded(line, "Save " + file + " as UTF-8.");
        }
        String value = terminal.variable(variable);
        return value == null ? null : decoded(value, "Set LANG to a UTF-8 locale, or use " + option + ".");
    }

    private char[] ask(String question, Terminal terminal) {
        char[] answer = terminal.ownsProcess() ? Prompt.ask(Text.printable(question) + ": ") : null;
        if (answer == null) {
            throw Subcommand.bad("A passphrase is needed, and there is no terminal to ask on. Set " + variable
                    + " or use " + option + ".");
        }
        return answer;
    }

    /** Every byte that cannot be decoded becomes the same character, which would quietly weaken the passphrase. */
    private static char[] decoded(String passphrase, String remedy) {
        if (passphrase.indexOf('\ufffd') >= 0) {
            throw Subcommand.bad("The passphrase has characters that cannot be decoded. " + remedy);
        }
        return passphrase.toCharArray();
    }
}
