package dev.halfkey.cli;

import dev.halfkey.cli.agent.Listener;
import dev.halfkey.cli.agent.ServedKeys;
import dev.halfkey.cli.http.Api;
import dev.halfkey.cli.http.Guard;
import dev.halfkey.cli.http.HttpListener;
import dev.halfkey.cli.http.TlsFiles;
import dev.halfkey.common.Text;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the agent's HTTP listener. */
final class HttpOptions {
    private static final Pattern HOST_PORT = Pattern.compile("(\\[[^\\]]+]|[^:\\[\\]/]+):(\\d{1,5})");
    private static final int MAX_PORT = 65_535;
    private static final int MAX_TOKEN_LENGTH = 1024;
    private static final int MIN_TOKEN_LENGTH = 16;

    @Option(
            names = "--http",
            paramLabel = "HOST:PORT",
            description = "Serve Vault's API at /v1/transit and Ethereum's at /eth. Without TLS, only on loopback.")
    @Nullable
    String hostPort;

    @Option(names = "--token-file", paramLabel = "FILE", description = "The token that every HTTP request must carry.")
    @Nullable
    String tokenFile;

    @Option(names = "--tls-cert", paramLabel = "FILE", description = "Serve HTTPS, with this certificate chain in PEM.")
    @Nullable
    String certificateFile;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "That certificate's private key, in PEM.")
    @Nullable
    String keyFile;

    @Option(names = "--chain-id", paramLabel = "N", description = "Sign at /eth for this chain only.")
    @Nullable
    BigInteger chainId;

    /** Checks the options and reads their files. Returns what starts the listener, if one was asked for. */
    Optional<Function<ServedKeys, Listener>> prepare(Terminal terminal) {
        if (hostPort == null) {
            if (Stream.of(tokenFile, certificateFile, keyFile, chainId).anyMatch(Objects::nonNull)) {
                throw Subcommand.bad("--token-file, --tls-cert, --tls-key and --chain-id need --http HOST:PORT.");
            }
            return Optional.empty();
        }
        if (chainId != null && chainId.signum() <= 0) {
            throw Subcommand.bad("--chain-id must be above zero, such as 1 for Ethereum's main network.");
        }
        Matcher parts = HOST_PORT.matcher(hostPort);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > MAX_PORT) {
            throw Subcommand.bad("--http takes HOST:PORT, such as 127.0.0.1:8200.");
        }
        String host = parts.group(1);
        InetSocketAddress address = new InetSocketAddress(host, Integer.parseInt(parts.group(2)));
        if (address.isUnresolved()) {
            throw Subcommand.bad("Cannot find the host " + host + ". Check --http.");
        }
        boolean secure = certificateFile != null || keyFile != null;
        boolean loopback = address.getAddress().isLoopbackAddress();
        if (!secure && !loopback) {
            throw Subcommand.bad(host + " is not a loopback address, so the token would cross a network in the clear."
                    + " Use 127.0.0.1, or give --tls-cert and --tls-key.");
        }
        Guard guard = new Guard(token(terminal), host, secure);
        SSLContext tls = secure ? tls(terminal) : null;
        if (terminal.ownsProcess()) {
            HttpListener.configureProcess();
        }
        return Optional.of(keys -> {
            try {
                HttpListener listener = HttpListener.listen(address, tls, guard, new Api(keys, chainId), keys::log);
                keys.log("Listening on " + (secure ? "https://" : "http://") + host + ":" + listener.port());
                return listener;
            } catch (IOException e) {
                throw Subcommand.bad(
                        "Cannot listen on " + hostPort + ": " + e.getMessage() + ". Choose another --http.");
            }
        });
    }

    private SSLContext tls(Terminal terminal) {
        if (certificateFile == null || keyFile == null) {
            throw Subcommand.bad("--tls-cert and --tls-key go together. Give both.");
        }
        return TlsFiles.context(text(certificateFile, terminal), text(keyFile, terminal));
    }

    private String token(Terminal terminal) {
        String advice = " Make one with '(umask 077 && openssl rand -hex 32 > token)'.";
        if (tokenFile == null) {
            throw Subcommand.bad("--http needs a token, in the file that --token-file names." + advice);
        }
        String token = text(tokenFile, terminal).strip();
        if (token.length() < MIN_TOKEN_LENGTH || token.length() > MAX_TOKEN_LENGTH || !token.matches("[!-~]+")) {
            throw Subcommand.bad(tokenFile + " must hold one token of " + MIN_TOKEN_LENGTH + " to " + MAX_TOKEN_LENGTH
                    + " ASCII characters, without spaces." + advice);
        }
        return token;
    }

    private static String text(String file, Terminal terminal) {
        return Text.decode(Streams.readSmall(file, terminal));
    }
}
