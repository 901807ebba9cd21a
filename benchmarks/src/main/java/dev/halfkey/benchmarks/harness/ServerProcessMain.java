package dev.halfkey.benchmarks.harness;

import dev.halfkey.server.internal.cli.Main;
import java.io.IOException;
import java.io.OutputStream;

/** Runs {@code halfkey-server} until its input closes, so that not even a killed benchmark leaves it behind. */
public final class ServerProcessMain {
    private ServerProcessMain() {}

    /** Takes the arguments of {@code halfkey-server}. */
    public static void main(String[] args) {
        Thread watcher = new Thread(ServerProcessMain::exitWithParent, "parent-watcher");
        watcher.setDaemon(true);
        watcher.start();
        Main.main(args);
    }

    private static void exitWithParent() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            // A broken pipe means the same as a closed one.
        }
        System.exit(0);
    }
}
