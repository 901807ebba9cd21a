package dev.halfkey.e2e.cli;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.e2e.Rig;
import dev.halfkey.server.SigningServer;
import org.junit.jupiter.api.Test;

class PingTest extends WithServer {
    @Test
    void ping_namesEachCause_andAddressMovesOnlyToThePinnedServer() {
        assertTrue(cli.run("ping").ok().matches("default: ok in \\d+ ms\\s*"));
        cli.run("ping other").failed(2, "No server is named");
        String old = rig.server().address();
        try (SigningServer stranger = SigningServer.builder(folder.resolve("stranger"))
                        .listen("127.0.0.1:0")
                        .start();
                SigningServer moved = SigningServer.builder(rig.serverDir())
                        .listen("127.0.0.1:0")
                        .start()) {
            rig.stopServer();
            cli.run("ping").failed(3, "Cannot reach", old);
            cli.run("address default " + stranger.address()).failed(5, "wrong key");
            cli.run("address default 7443").failed(2, "not an address");
            assertTrue(cli.run("servers").ok().contains(old));

            cli.run("address default " + moved.address()).ok();

            cli.run("sign release -", TEXT).ok();
            moved.admin().revoke(Rig.CLIENT);
            cli.run("ping default").failed(4, "revoked");
        }
    }
}
