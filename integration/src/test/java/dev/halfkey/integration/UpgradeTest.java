package dev.halfkey.integration;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the manual's steps on a running deployment of release 1.0.0, whose clients are not upgraded. */
@Tag("heavy")
class UpgradeTest {
    private static final Build CURRENT = Build.CURRENT;

    private final List<Folder.Running> running = new ArrayList<>();
    private Build first;
    private Folder folder;
    private String database = "";

    @BeforeEach
    void findRelease(@TempDir Path path) throws Exception {
        String root = System.getProperty("halfkey.first", "");
        assumeFalse(root.isEmpty(), "pass -Dhalfkey.first=FOLDER, a packaged checkout of release 1.0.0");
        first = new Build(Path.of(root));
        folder = new Folder(path);
        folder.write("message", "Pay 10");
    }

    @AfterEach
    void stopNodes() {
        running.forEach(Folder.Running::close);
        running.clear();
    }

    @Test
    void oneNode() throws Exception {
        upgrade(1);
    }

    @Test
    void severalNodes() throws Exception {
        try (EmbeddedPostgres postgres = EmbeddedPostgres.builder()
                .setPGStartupWait(Duration.ofMinutes(1))
                .start()) {
            database = " --db jdbc:postgresql://127.0.0.1:" + postgres.getPort() + "/postgres?user=postgres";
            upgrade(2);
            stopNodes();
        }
    }

    private void upgrade(int nodes) throws Exception {
        List<String> addresses = new ArrayList<>(List.of(serve(first, 0, "127.0.0.1:0")));
        for (int node = 1; node < nodes; node++) {
            Files.createDirectory(folder.path().resolve("node" + node));
            copyKeyFile(node);
            addresses.add(serve(first, node, "127.0.0.1:0"));
        }
        folder.write("token", admin(first, "invite app --address " + addresses.get(0)));
        folder.run(first.client("enroll token"));
        folder.run(first.client("keygen k"));
        folder.run(first.client("pubkey k --format der --out k.pub"));
        admin(first, "limit app/k --per-hour " + (1 + nodes));
        sign();
        folder.write("unused-token", admin(first, "invite late --address " + addresses.get(0)));

        admin(first, "backup --out old.backup");
        stopNodes();
        assertTrue(admin(CURRENT, "keys").contains("app/k"));
        for (int node = 0; node < nodes; node++) {
            copyKeyFile(node);
            serve(CURRENT, node, addresses.get(node));
        }

        for (String address : addresses) {
            folder.run(CURRENT.client("address default " + address));
            sign();
        }
        assertEquals(
                4, folder.start(first.client("sign k message")).await().status(), "the limit counts both releases");
        folder.run(first.client("enroll unused-token --home late"));
        assertTrue(admin(CURRENT, "audit --verify").contains("taken as found"));

        stopNodes();
        database = "";
        folder.run(first.server("restore old.backup --dir node9"));
        serve(first, 9, addresses.get(nodes - 1));
        sign();
    }

    private void copyKeyFile(int node) throws Exception {
        Path folders = folder.path();
        Files.write(
                folders.resolve("node" + node + "/master.key"),
                Files.readAllBytes(folders.resolve("node0/master.key")));
    }

    private String admin(Build build, String line) throws Exception {
        return folder.run(build.server(line + " --dir node0" + database));
    }

    private String serve(Build build, int node, String address) throws Exception {
        running.add(folder.start(build.server("run --dir node" + node + " --listen " + address + database)));
        return running.get(running.size() - 1).awaitAddress();
    }

    private void sign() throws Exception {
        Files.deleteIfExists(folder.path().resolve("k.sig"));
        folder.run(first.client("sign k message --out k.sig"));
        folder.assertSigned("k");
    }
}
