package dev.halfkey.server.internal.cli;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Runs an operator's program, without a shell, as {@code PROGRAM wrap} or {@code PROGRAM unwrap}. It gets its input on
 * stdin and answers on stdout. Its stderr is discarded, because a traced script would print the key there.
 */
record KeyProgram(String program, Map<String, String> environment, Duration timeout) {
    static final Duration TIMEOUT = Duration.ofSeconds(30);

    private static final int MAX_OUTPUT_BYTES = 64 << 10;

    byte[] wrap(byte[] dataKey) throws IOException {
        return run("wrap", dataKey);
    }

    byte[] unwrap(byte[] wrapped) throws IOException {
        return run("unwrap", wrapped);
    }

    /** Leaves out the environment, which can hold passwords. */
    @Override
    public String toString() {
        return program;
    }

    private byte[] run(String verb, byte[] input) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(program, verb).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().putAll(environment);
        // The server's own settings include passphrases and the database's password.
        builder.environment().keySet().removeIf(name -> name.startsWith("HALFKEY_"));
        String command = "'" + program + " " + verb + "'";
        long deadline = System.nanoTime() + timeout.toNanos();
        Process process = builder.start();
        try {
            // A program may exit without reading its input. Its exit status and output then tell what went wrong.
            inBackground(new FutureTask<>(() -> {
                try (OutputStream in = process.getOutputStream()) {
                    in.write(input);
                    return true;
                }
            }));
            FutureTask<byte[]> reading = new FutureTask<>(() -> {
                try (InputStream out = process.getInputStream()) {
                    return out.readNBytes(MAX_OUTPUT_BYTES + 1);
                }
            });
            inBackground(reading);
            byte[] output = reading.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (output.length > MAX_OUTPUT_BYTES) {
                throw new IOException(command + " printed more than 64 KiB");
            }
            if (!process.waitFor(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                throw new TimeoutException();
            }
            if (process.exitValue() != 0) {
                throw new IOException(
                        command + " exited with " + process.exitValue() + ". Run it by hand to see its messages");
            }
            if (output.length == 0) {
                throw new IOException(command + " printed nothing");
            }
            return output;
        } catch (TimeoutException e) {
            throw new IOException(command + " did not finish within " + timeout.toSeconds() + " s", e);
        } catch (ExecutionException e) {
            throw new IOException("the output of " + command + " cannot be read", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(command + " was interrupted");
        } finally {
            if (process.isAlive()) {
                List<ProcessHandle> children = process.descendants().toList();
                process.toHandle().destroyForcibly();
                children.forEach(ProcessHandle::destroyForcibly);
            }
        }
    }

    /** A pipe has no timeout of its own. */
    private static void inBackground(Runnable task) {
        Thread thread = new Thread(task, "halfkey-key-command");
        thread.setDaemon(true);
        thread.start();
    }
}
