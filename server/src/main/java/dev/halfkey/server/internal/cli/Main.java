package dev.halfkey.server.internal.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.common.Text;
import dev.halfkey.common.UserFolder;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.internal.database.StoreFailure;
import dev.halfkey.server.internal.store.MasterKeyFile;
import dev.halfkey.server.internal.store.Store;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The entry point, and the options that every command takes. */
@Command(
        name = "halfkey-server",
        description = "Runs and administers a Halfkey server, which co-signs with its clients' keys.",
        footer = {
            "%nExample:",
            "  halfkey-server run --dir /var/lib/halfkey",
            "  halfkey-server invite alice --dir /var/lib/halfkey",
            "%nExit: 0 done, 2 bad usage or input, 3 database or key command unavailable,",
            "5 key stays locked, 6 backups of different generations, 7 wrong passphrase or",
            "damaged store."
        },
        synopsisSubcommandLabel = "COMMAND",
        commandListHeading = "",
        subcommands = {
            RunCommand.class,
            StatusCommand.class,
            ClientCommands.Invite.class,
            ClientCommands.Clients.class,
            ClientCommands.Revoke.class,
            KeyCommands.Keys.class,
            KeyCommands.Disable.class,
            KeyCommands.Enable.class,
            KeyCommands.Unlock.class,
            KeyCommands.Limit.class,
            KeyCommands.ForgetChain.class,
            OwnerCommands.Owner.class,
            OwnerCommands.DelayDelete.class,
            ApprovePlanCommand.class,
            EscrowCommand.class,
            PolicyCommand.class,
            DryRunCommand.class,
            AuditCommand.class,
            PeerCommands.Pin.class,
            PeerCommands.Peer.class,
            PeerCommands.Peers.class,
            BanCommands.Bans.class,
            BanCommands.Unban.class,
            StoreCommands.Backup.class,
            StoreCommands.RestoreBackup.class,
            StoreCommands.Rotate.class,
            ReplaceIdentityCommand.class,
            ProtectCommand.class,
            RecoverCommand.class,
            CommandLine.HelpCommand.class
        })
public final class Main {
    private static final int INTERNAL_ERROR = 70;
    private static final String DEFAULT_FOLDER = ".halfkey-server";

    final PrintWriter out;
    final PrintWriter err;
    final PassphraseSources passphrases = new PassphraseSources(this);
    final Map<String, String> environment;

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "The folder of the master key, TLS identity and SQLite file. Default:"
                    + " HALFKEY_DIR, or ~/.halfkey-server.")
    @Nullable
    Path dir;

    @Option(
            names = "--db",
            paramLabel = "JDBC_URL",
            scope = ScopeType.INHERIT,
            description = "A PostgreSQL database, in place of SQLite. Default: HALFKEY_DB.")
    @Nullable
    String db;

    @Option(
            names = "--db-password-file",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "Holds the database's password. Default: HALFKEY_DB_PASSWORD_FILE, or the password itself in"
                    + " HALFKEY_DB_PASSWORD.")
    @Nullable
    Path dbPasswordFile;

    @Mixin
    MasterKeyOptions masterKey = new MasterKeyOptions();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Shows the version.")
    boolean version;

    private Main(Map<String, String> environment, PrintWriter out, PrintWriter err) {
        this.environment = environment;
        this.out = out;
        this.err = err;
    }

    /** Runs a command and exits. */
    public static void main(String[] args) {
        // Libraries would log what each command already says in one line. The run command turns logging back on.
        System.getProperties().putIfAbsent(RunCommand.LOG_LEVEL, "off");
        LogManager.getLogManager().reset();
        System.exit(execute(args, System.getenv(), writer(FileDescriptor.out), writer(FileDescriptor.err)));
    }

    /** Runs a command and returns its exit code. */
    public static int execute(String[] args, Map<String, String> environment, PrintWriter out, PrintWriter err) {
        Main main = new Main(environment, out, err);
        CommandLine line = new CommandLine(main)
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setUsageHelpLongOptionsMaxWidth(24)
                .registerConverter(Duration.class, Values::duration)
                .registerConverter(Instant.class, Values::time)
                .setParameterExceptionHandler((failure, unused) -> main.misused(failure))
                .setExecutionExceptionHandler((failure, command, parsed) -> main.failed(failure));
        line.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, CommandGroups::byTask);
        line.getCommandSpec().version("halfkey-server " + release());
        Objects.requireNonNull(line.getSubcommands().get("run")).setDefaultValueProvider(RunCommand.defaults(main));
        int code;
        if (args.length == 0) {
            line.usage(err);
            code = ErrorCode.BAD_INPUT.exitCode();
        } else {
            code = line.execute(args);
        }
        if (out.checkError() && code == 0) {
            code = main.failed(Values.bad("Cannot write the output. Check the disk or the pipe."));
        }
        err.flush();
        return code;
    }

    /** Returns a variable, unless it is unset or empty. */
    Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
    }

    Path dir() {
        if (dir != null && dir.toString().isEmpty()) {
            throw Values.bad("--dir is empty. Name the server's folder.");
        }
        if (dir != null) {
            return dir;
        }
        return variable("HALFKEY_DIR")
                .map(Path::of)
                .or(() -> variable("HOME").map(home -> Path.of(home, DEFAULT_FOLDER)))
                .orElseGet(() -> UserFolder.resolve(DEFAULT_FOLDER, null, "HALFKEY_DIR"));
    }

    @Nullable
    String jdbcUrl() {
        String url = db != null ? db : variable("HALFKEY_DB").orElse(null);
        if (url == null) {
            return null;
        }
        return Optional.ofNullable(dbPasswordFile)
                .or(() -> variable("HALFKEY_DB_PASSWORD_FILE").map(Path::of))
                .map(passphrases::password)
                .or(() -> variable("HALFKEY_DB_PASSWORD"))
                .map(password -> url + (url.contains("?") ? "&" : "?") + "password="
                        + URLEncoder.encode(password, StandardCharsets.UTF_8))
                .orElse(url);
    }

    /** Returns the key file, with the protection that the operator gave. */
    MasterKeyFile keyFile() {
        return new MasterKeyFile(dir(), masterKey.source(this));
    }

    /** Runs work on a server that must exist, so that a mistyped folder never passes for an empty server. */
    void withAdmin(Consumer<ServerAdmin> work) {
        String url = jdbcUrl();
        try (Store store = openExisting()) {
            if (store.isHalfRestored()) {
                say("Warning: a restore into " + dir() + " is unfinished. Wait for it, or repeat it. If its backup is"
                        + " lost, see 'halfkey-server restore --help'.");
            }
        }
        try (ServerAdmin admin = ServerAdmin.open(dir(), url, masterKey.source(this))) {
            work.accept(admin);
        }
    }

    /** Does as {@link #withAdmin}, for work that the public API does not offer or report on. */
    <T> T withStore(Function<Store, T> work) {
        try (Store store = openExisting()) {
            return work.apply(store);
        } catch (StoreFailure e) {
            throw e.forOperator();
        }
    }

    private Store openExisting() {
        Store store = Store.openExisting(keyFile(), jdbcUrl());
        if (store.database().wasUpgraded()) {
            say("Upgraded the database, which earlier releases cannot use any more. Restart every node with this one.");
        }
        return store;
    }

    void withAdminOfNewOrExisting(Consumer<ServerAdmin> work) {
        try (ServerAdmin admin = mayMakeServer(() -> ServerAdmin.open(dir(), jdbcUrl(), masterKey.source(this)))) {
            work.accept(admin);
        }
    }

    /** Runs work that makes a server if the folder has none, and says so if it does. */
    <T> T mayMakeServer(Supplier<T> work) {
        MasterKeyFile keyFile = new MasterKeyFile(dir());
        boolean existed = keyFile.exists();
        try {
            return work.get();
        } finally {
            if (!existed && keyFile.exists()) {
                say("Made a new server in " + dir() + ".");
                if (Files.exists(dir().resolve("secrets")) && Files.isDirectory(dir().resolve("servers"))) {
                    say("Warning: that is also a client's home, so it could hold both shares of a key. Check --dir.");
                }
            }
        }
    }

    /** Tells the operator something, in one line that nothing it quotes can break. */
    void say(String message) {
        err.println(Text.printable(message.replaceAll("jdbc:(?!postgresql://HOST)\\S+", "JDBC_URL")));
        err.flush();
    }

    private int misused(ParameterException failure) {
        String command = failure.getCommandLine().getCommandSpec().qualifiedName();
        String problem = String.valueOf(failure.getMessage()).replaceAll("^Error: |\\.$", "");
        return failed(Values.bad(problem + ". See '" + command + " --help'."));
    }

    private int failed(Exception failure) {
        if (failure instanceof InvalidPathException) {
            return failed(Values.bad("A path has a character that this locale cannot encode. Set LC_ALL=C.UTF-8."));
        }
        if (failure instanceof SigningException known) {
            String advice = known.getCause() instanceof Store.NoSqliteFile ? " The URL goes in --db." : "";
            if (known.getCause() instanceof MasterKeyFile.WrongForm form) {
                advice = MasterKeyOptions.advice(form.needed());
            }
            say("halfkey-server: " + known.getMessage() + advice);
            return known.code().exitCode();
        }
        say("halfkey-server: Internal error: " + failure + ". Please report it.");
        return INTERNAL_ERROR;
    }

    private static String release() {
        return Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)");
    }

    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(
                new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), StandardCharsets.UTF_8)));
    }
}
