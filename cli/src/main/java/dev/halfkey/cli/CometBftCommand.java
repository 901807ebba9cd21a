package dev.halfkey.cli;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.SigningException;
import dev.halfkey.cli.cometbft.NodeAddress;
import dev.halfkey.cli.cometbft.RemoteSigner;
import dev.halfkey.cli.cometbft.Responder;
import dev.halfkey.cli.cometbft.SignState;
import dev.halfkey.cli.cometbft.StateFile;
import dev.halfkey.cli.cometbft.Validator;
import dev.halfkey.cli.cometbft.ValidatorId;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.KeyFormat;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Sign for a CometBFT validator, until interrupted.",
            "It dials the node, and never signs twice for one height, round and step. Once ready, it prints the"
                    + " validator's address and public key. Start it before the node."
        },
        footer = "  halfkey cometbft validator --chain-id testnet-1 --node unix:///run/node.sock \\%n"
                + "    --state validator.json --init")
final class CometBftCommand extends KeyCommand {
    /** A node waits 5 s for an answer. One try is shorter, so that another server can stand in for a hung one. */
    private static final Duration ONE_TRY = Duration.ofSeconds(4);

    private static final Duration PAUSE = Duration.ofMillis(100);

    @Option(names = "--chain-id", paramLabel = "ID", required = true, description = "The only chain to sign for.")
    String chainId = "";

    @Option(
            names = "--node",
            paramLabel = "ADDRESS",
            required = true,
            description = "The node's priv_validator_laddr: unix://PATH or tcp://HOST:PORT.")
    String node = "";

    @Option(
            names = "--state",
            paramLabel = "FILE",
            required = true,
            description = "Where the last signed step is kept. It may start as a copy of priv_validator_state.json.")
    String state = "";

    @Option(names = "--init", description = "Create the state file, for a key that has never signed on this chain.")
    boolean init;

    @Override
    void runOnKey(Terminal terminal) {
        ByteString chain = ValidatorId.checkChainId(chainId);
        NodeAddress address = NodeAddress.parse(node);
        Path path = Streams.path(state);
        StateFile.checkPresent(path, init);
        ClientOptions options = options(terminal).withTimeout(timeout().compareTo(ONE_TRY) < 0 ? timeout() : ONE_TRY);
        try (SigningClient client = openAndWipe(terminal, passphrase(terminal), options)) {
            SigningKey key = client.key(name);
            if (key.curve() != Curve.ED25519) {
                throw bad("A validator signs by Ed25519, and the key '" + name + "' is on " + key.curve()
                        + ". Create one with --curve ed25519.");
            }
            StateFile file =
                    new StateFile(path, new ValidatorId(chain, ByteString.fromHex(KeyFacts.text(key, KeyFormat.HEX))));
            file.whileLocked(() -> serve(client, key, address, file, terminal));
        }
    }

    private void serve(SigningClient client, SigningKey key, NodeAddress address, StateFile file, Terminal terminal) {
        Consumer<String> log = line -> terminal.note("halfkey: cometbft: " + Advice.of(line));
        SignState start = file.load(init);
        log.accept("Starting from " + start.position() + ".");
        List<String> servers = key.spec().parties().stream()
                .filter(party -> !party.equals(KeySpec.LOCAL))
                .toList();
        // Under an honest majority, fewer parties can finish a signature than must begin it.
        int signing = key.sharesToRecover() - (key.spec().parties().size() - servers.size());
        if (2 * signing <= servers.size()) {
            log.accept("Warning: a signature takes only " + signing + " of the key's " + servers.size() + " servers,"
                    + " which is no majority. The servers therefore cannot stop a second signer or an old state file"
                    + " from signing twice. Reshare the key, for example to 2 of 3 servers.");
        }
        if (!address.isLocal()) {
            log.accept("Warning: CometBFT's handshake on TCP authenticates nobody, so whoever can pose as " + address
                    + " can have votes signed. Use a Unix socket, or a tunnel.");
        }
        // A server that is down must not delay the start.
        Thread checker = new Thread(() -> servers.forEach(server -> check(client, server, log)), "halfkey-servers");
        checker.setDaemon(true);
        checker.start();
        try {
            terminal.result(file.validator().toJson());
            Validator validator = new Validator(start, file::save, message -> sign(key, message));
            new RemoteSigner(address, new Responder(file.validator(), validator, log), log).run();
        } finally {
            checker.interrupt();
            // An interrupt is how a caller in the same process stops the signer. The home is yet to be closed.
            Thread.interrupted();
        }
    }

    private static void check(SigningClient client, String server, Consumer<String> log) {
        try {
            if (!client.keepsWatermarks(server)) {
                log.accept("Warning: the server '" + server + "' is too old to refuse a second vote. Upgrade it.");
            }
        } catch (SigningException | IllegalStateException e) {
            if (!Thread.currentThread().isInterrupted()) {
                log.accept("Could not check the server '" + server + "'. " + e.getMessage());
            }
        }
    }

    /** A node asks again after a silence but never after an error, so a passing failure is waited out. */
    private ByteString sign(SigningKey key, ByteString message) {
        long deadline = System.nanoTime() + timeout().toNanos();
        while (true) {
            try {
                return ByteString.copyFrom(key.sign(message.toByteArray()).encoded());
            } catch (SigningException e) {
                if (!e.isRetryable() || Thread.currentThread().isInterrupted() || System.nanoTime() - deadline >= 0) {
                    throw e;
                }
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }
}
