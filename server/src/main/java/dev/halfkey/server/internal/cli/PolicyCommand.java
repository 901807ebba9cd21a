package dev.halfkey.server.internal.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.common.FileErrors;
import dev.halfkey.common.Text;
import dev.halfkey.server.ClientStatus;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.internal.policy.Policy;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Sets, prints or removes the policy file. */
@Command(
        name = "policy",
        description = {
            "Sets the rules for signing, on every node from its next request.",
            "Without FILE, prints the policy that is in force. A faulty file changes nothing."
        },
        footer = "  halfkey-server policy policy.yaml")
final class PolicyCommand extends Subcommand {
    @Parameters(arity = "0..1", paramLabel = "FILE", description = "The policy, in YAML.")
    @Nullable
    Path file;

    @Option(names = "--remove", description = "Removes the policy, so that every enrolled client signs freely.")
    boolean remove;

    /** Reads a policy file. Each character takes at most four bytes. */
    static String read(Path file) {
        return Text.decode(contents(file, 4 * Policy.MAX_CHARACTERS));
    }

    static byte[] contents(Path file, int maxBytes) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] content = in.readNBytes(maxBytes + 1);
            if (content.length > maxBytes) {
                throw Values.bad(file + " is over the limit of " + (maxBytes >> 20) + " MiB. Check the file's name.");
            }
            return content;
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.BAD_INPUT, "read", file, e);
        }
    }

    @Override
    void run(Main main) {
        Path given = file;
        if (remove && given != null) {
            throw Values.bad("Give either a FILE or --remove.");
        }
        if (remove) {
            main.withAdmin(admin -> admin.removePolicy());
            main.say("The server has no policy.");
        } else if (given != null) {
            String text = read(given);
            main.withAdmin(admin -> {
                admin.setPolicy(text);
                main.say("The policy is in force.");
                warnOfUnknownNames(main, admin, Policy.parse(text));
            });
        } else {
            main.withAdmin(admin ->
                    admin.policy().ifPresentOrElse(main.out::print, () -> main.say("The server has no policy.")));
        }
    }

    /** A rule may come before its key, but one with a mistyped name would silently guard nothing. */
    private static void warnOfUnknownNames(Main main, ServerAdmin admin, Policy policy) {
        Set<String> clients = admin.clients().stream().map(ClientStatus::name).collect(Collectors.toSet());
        List<String> unknown = Stream.concat(
                        policy.clientsNamed().filter(name -> !clients.contains(name)),
                        policy.keysNamed().filter(name -> !hasKey(admin, name.split("/", 2))))
                .toList();
        if (!unknown.isEmpty()) {
            main.say("Warning: no client or key is named " + String.join(", ", unknown) + ". Check the spelling.");
        }
    }

    private static boolean hasKey(ServerAdmin admin, String[] ownerAndName) {
        try {
            admin.key(ownerAndName[0], ownerAndName[ownerAndName.length - 1]);
            return true;
        } catch (SigningException e) {
            return !e.code().equals(ErrorCode.NOT_FOUND) && !e.code().equals(ErrorCode.BAD_INPUT);
        }
    }
}
