package dev.halfkey.cli;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.Hash;
import dev.halfkey.Scheme;
import dev.halfkey.SigningException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** The entry point of {@code halfkey}. */
@Command(
        name = "halfkey",
        description = "Signs with a key that never exists whole: this machine holds one share and a server the other.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        synopsisSubcommandLabel = "COMMAND",
        commandListHeading = "",
        footer = {
            "%nExample:",
            "  halfkey enroll TOKEN",
            "  halfkey keygen release",
            "  halfkey sign release app.tar.gz --out app.sig",
            "%nFiles live in HALFKEY_HOME (default ~/.halfkey), under a passphrase from",
            "--passphrase-file, HALFKEY_PASSPHRASE or a prompt.",
            "%nExit status:",
            "  0  done                         4  refused by the server",
            "  1  signature does not verify    5  key locked or server distrusted",
            "  2  bad usage or input           6  stale share",
            "  3  server unreachable or busy   7  wrong passphrase or damaged store",
            "                                  8  waiting for approval"
        })
public final class Main {
    /** EX_SOFTWARE. A fault of the program must not pass for one of the documented outcomes. */
    private static final int INTERNAL_ERROR = 70;

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"halfkey " + Objects.requireNonNullElse(version, "(unpackaged)")};
        }
    }

    private Main() {}

    /** Runs one command and exits. */
    public static void main(String[] args) {
        // Every server has X25519. Otherwise the JDK also makes a P-256 key share, which goes unused.
        // The agent may serve HTTPS, to clients that lack it.
        if (args.length == 0 || !args[0].equals("agent")) {
            System.getProperties().putIfAbsent("jdk.tls.namedGroups", "x25519");
        }
        // System.out would swallow a failed write, and a full disk would pass for success.
        OutputStream out = new FileOutputStream(FileDescriptor.out);
        Terminal terminal = new Terminal(System.in, out, System.err, System.getenv(), true);
        boolean signs = args.length > 0 && (args[0].equals("sign") || args[0].equals("gpg"));
        if (signs && terminal.variable(HomeCommand.AGENT_VARIABLE) == null) {
            WarmUp.begin();
        }
        // Otherwise picocli loads converters and closure support that no command uses.
        System.setProperty("picocli.converters.excludes", "java.(sql|time).*");
        System.setProperty("picocli.disable.closures", "true");
        System.exit(run(args, terminal));
    }

    /** Runs one command in this process, without prompts, and returns its exit status. */
    public static int run(
            String[] args, InputStream in, OutputStream out, OutputStream err, Map<String, String> environment) {
        return run(args, new Terminal(in, out, err, environment, false));
    }

    private static int run(String[] args, Terminal terminal) {
        try {
            return dispatch(parser(args).parseArgs(args), terminal);
        } catch (ParameterException e) {
            terminal.note("halfkey: " + explain(e));
            return ErrorCode.BAD_INPUT.exitCode();
        } catch (SigningException e) {
            terminal.note("halfkey: " + Advice.of(e));
            return e.code().exitCode();
        } catch (RuntimeException | VirtualMachineError e) {
            terminal.note("halfkey: Internal error: " + e + ". Run with HALFKEY_DEBUG=1 and report what it prints.");
            terminal.debug(e);
            return INTERNAL_ERROR;
        }
    }

    /** Reflecting on a subcommand takes time, so only the one that is named gets built. */
    private static CommandLine parser(String[] args) {
        CommandLine parser = new CommandLine(new Main());
        if (args.length > 0 && Commands.names().contains(args[0])) {
            parser.addSubcommand(args[0], Commands.create(args[0]));
        } else {
            addAll(parser);
        }
        return parser.registerConverter(Curve.class, Curve::forName)
                .registerConverter(Scheme.class, Scheme::forName)
                .registerConverter(Hash.class, Hash::forName)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false);
    }

    /** Returns a parser with every subcommand. */
    static CommandLine complete() {
        return addAll(new CommandLine(new Main()));
    }

    private static CommandLine addAll(CommandLine parser) {
        Commands.names().forEach(name -> parser.addSubcommand(name, Commands.create(name)));
        parser.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, Commands::byTask);
        return parser.addSubcommand(new CommandLine.HelpCommand());
    }

    private static int dispatch(ParseResult parsed, Terminal terminal) {
        CommandLine root = parsed.commandSpec().commandLine();
        if (parsed.isUsageHelpRequested() || parsed.isVersionHelpRequested() || wantsHelp(parsed.subcommand())) {
            CommandLine.printHelpIfRequested(root.setOut(terminal.help()).getParseResult());
            root.getOut().flush();
            return 0;
        }
        if (!parsed.hasSubcommand()) {
            root.getUsageMessage(CommandLine.Help.Ansi.OFF).lines().forEach(terminal::note);
            return ErrorCode.BAD_INPUT.exitCode();
        }
        return ((Subcommand) parsed.subcommand().commandSpec().userObject()).run(terminal);
    }

    private static boolean wantsHelp(@Nullable ParseResult subcommand) {
        return subcommand != null
                && (subcommand.isUsageHelpRequested()
                        || subcommand.commandSpec().helpCommand());
    }

    private static String explain(ParameterException e) {
        if (e.getCause() instanceof SigningException cause) {
            return String.valueOf(cause.getMessage());
        }
        // A token in the wrong place is still unspent, and this line may end up in a log.
        String fault = String.valueOf(e.getMessage()).replaceAll("hk1_[\\w-]+", "hk1_...");
        return fault + ". See '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.";
    }
}
