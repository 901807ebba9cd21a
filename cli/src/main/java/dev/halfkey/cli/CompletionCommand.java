package dev.halfkey.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(description = "Print a completion script for bash or zsh.", footer = "  source <(halfkey completion)")
final class CompletionCommand extends Subcommand {
    @Override
    int run(Terminal terminal) {
        terminal.result(AutoComplete.bash("halfkey", Main.complete()));
        return 0;
    }
}
