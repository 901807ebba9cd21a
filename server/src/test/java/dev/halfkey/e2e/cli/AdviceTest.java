package dev.halfkey.e2e.cli;

import dev.halfkey.cli.testing.Cli;
import dev.halfkey.client.internal.store.DurableDisk;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.e2e.Rig;
import java.security.SecureRandom;
import org.junit.jupiter.api.Test;

/** The command names its own options and subcommands where the library's errors cannot. */
class AdviceTest extends WithServer {
    @Test
    void libraryErrors_nameTheCommandThatHelps() {
        Cli nobody = cli.inHome("nobody");
        nobody.run("list").failed(2, "HALFKEY_HOME", "'halfkey enroll TOKEN'");
        nobody.run("enroll hk1_AAAA").failed(2, "'halfkey-server invite'");
        cli.run("show absent").failed(2, "'halfkey list'");
        try (Rig second = new Rig(folder.resolve("second"))) {
            cli.run("enroll " + second.admin().invite("alice")).failed(2, "with --name");
            Cli both = cli.inHome("both");
            both.run("enroll --name east " + rig.admin().invite("bob")).ok();
            both.run("enroll --name west " + second.admin().invite("bob")).ok();
            both.run("keygen k").failed(2, "--parties", "local,east");
        }
        try (Home home = new Home(cli.home(), Rig.PASSPHRASE.toCharArray(), new DurableDisk(), new SecureRandom())) {
            home.servers()
                    .write(
                            "default",
                            home.servers().read("default").orElseThrow().toBuilder()
                                    .setDistrust("A_CHECK")
                                    .build());
            cli.run("sign release ./message").failed(5, "run 'halfkey trust default' and refresh");
            home.servers().erase("default");
            cli.run("keygen k").failed(2, "'halfkey enroll TOKEN'");
            home.keys().erase("release");
            cli.run("backup --out ./empty").failed(2, "Check HALFKEY_HOME");
        }
    }
}
