package dev.halfkey.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.cli.agent.AgentSocket;
import dev.halfkey.cli.agent.Listener;
import dev.halfkey.cli.agent.Protocol;
import dev.halfkey.cli.agent.ServedKeys;
import dev.halfkey.cli.agent.SocketFiles;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/** An open home and its listeners, for {@code agent} and {@code ssh-agent}. */
final class Agent implements AutoCloseable {
    private final List<Listener> listeners = new CopyOnWriteArrayList<>();
    private final SigningClient client;
    private final List<String> names;
    private final Duration timeout;
    private final Terminal terminal;

    /** Opens the home for this many listeners. */
    Agent(HomeCommand command, List<String> names, int listenerCount, Terminal terminal) {
        ClientOptions options =
                command.options(terminal).withMaxConnections(listenerCount * ServedKeys.SIGNATURES_AT_ONCE);
        this.client = command.openAndWipe(terminal, command.passphrase(terminal), options);
        this.names = names;
        this.timeout = command.timeout();
        this.terminal = terminal;
        if (terminal.ownsProcess()) {
            Runtime.getRuntime().addShutdownHook(new Thread(this::stopListening));
        }
    }

    /** Refuses a named key that is missing or fails the check. Damage is refused only if it leaves no key. */
    void checkNamedKeys(Consumer<SigningKey> check) {
        int damaged = 0;
        for (String name : names) {
            try {
                check.accept(client.key(name));
            } catch (SigningException e) {
                if (e.code() != ErrorCode.DAMAGED_STORE || ++damaged == names.size()) {
                    throw e;
                }
            }
        }
    }

    SigningClient client() {
        return client;
    }

    /** Returns the keys for one listener, whose name starts its lines in the log. */
    ServedKeys keysFor(String listener) {
        return new ServedKeys(
                client, names, timeout, line -> terminal.note("halfkey: " + listener + ": " + Advice.of(line)));
    }

    void listen(Path socket, Protocol protocol, ServedKeys keys) {
        try {
            add(AgentSocket.listen(socket, protocol, keys::log));
            if (SocketFiles.isInOpenFolder(socket)) {
                keys.log("Warning: other users can write to " + socket.getParent() + ", and so pose as the agent while"
                        + " it is down. Put the socket in a folder of your own.");
            }
        } catch (IOException e) {
            throw Streams.failure("listen on", socket.toString(), e);
        }
    }

    void add(Listener listener) {
        listeners.add(listener);
    }

    /** Serves until the thread is interrupted or the process is told to end. */
    void serve() {
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException e) {
            // This is how a caller in the same process stops the agent.
        }
    }

    @Override
    public void close() {
        stopListening();
        client.close();
    }

    private void stopListening() {
        listeners.forEach(Listener::close);
    }
}
