package dev.halfkey.cli;

import dev.halfkey.client.KeyFormat;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "Print a public key.",
        footer = {"  halfkey pubkey release > release.pem", "  halfkey pubkey wallet --format ethereum --path m/0/7"})
final class PubkeyCommand extends ChildKeyCommand {
    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            completionCandidates = Choices.KeyFormats.class,
            description = "${COMPLETION-CANDIDATES} (default: pem). hex is the compressed point.")
    KeyFormat format = KeyFormat.PEM;

    @Option(names = "--out", paramLabel = "FILE", description = "Write to this file, not standard output.")
    String out = Streams.STANDARD;

    @Override
    void runOnKey(Terminal terminal) {
        Destination destination = Destination.of(out, List.of(), this, terminal);
        withKey(terminal, key -> {
            byte[] encoded = key.verifyingKey().encode(format);
            destination.write(format == KeyFormat.DER ? encoded : asLine(encoded), terminal);
        });
    }

    private static byte[] asLine(byte[] text) {
        byte[] line = Arrays.copyOf(text, text.length + 1);
        line[text.length] = '\n';
        return line;
    }
}
