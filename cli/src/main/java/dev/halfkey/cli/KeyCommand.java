package dev.halfkey.cli;

import dev.halfkey.client.Preflight;
import picocli.CommandLine.Parameters;

/** A subcommand whose first argument names a key. */
abstract class KeyCommand extends HomeCommand {
    @Parameters(index = "0", paramLabel = "KEY", description = "The key's name.")
    String name = "";

    @Override
    final int run(Terminal terminal) {
        Preflight.checkKeyName(name);
        runOnKey(terminal);
        return 0;
    }

    abstract void runOnKey(Terminal terminal);
}
