package dev.halfkey.e2e.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.cli.Main;
import dev.halfkey.cli.testing.Cli;
import dev.halfkey.e2e.Rig;
import dev.halfkey.e2e.Signing;
import dev.halfkey.jca.HalfkeyProvider;
import dev.halfkey.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the command finds its home and opens it. */
class HomeFolderTest extends WithServer {
    /** Prints the aliases in a home, or in the default one for an empty argument. */
    static final class Aliases {
        public static void main(String[] arguments) throws Exception {
            KeyStore store = KeyStore.getInstance("Halfkey", new HalfkeyProvider().configure(arguments[0]));
            store.load(null, null);
            System.out.println(Collections.list(store.aliases()));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "list",
                "list --json",
                "backup --out ./never",
                "servers",
                "servers --json",
                "show release",
                "pubkey release",
                "sign release ./message",
                "keygen other",
                "refresh release",
                "retire release",
                "delete release --yes",
                "trust default",
                "passphrase",
            })
    void command_withAMistypedHome_failsAndMakesNone(String command) {
        cli.run(command + " --home ./typo").failed(2, "no home at " + folder.resolve("typo"));

        assertFalse(Files.exists(folder.resolve("typo")));
    }

    @Test
    void list_inAFolderOrFileThatIsNoHome_fails() {
        cli.run("list --home ./server").failed(2, "no home");
        cli.run("list --home ./message").failed(2, "no home");
    }

    @Test
    void list_inAHomeWithoutItsSecretsFile_reportsDamage() throws IOException {
        Signing.copy(cli.home(), folder.resolve("broken"));
        Files.delete(folder.resolve("broken/secrets"));

        cli.run("list --home ./broken").failed(7, "is missing");
    }

    @Test
    void userWithoutAnAccount_usesHomeVariable(@TempDir Path work) throws Exception {
        Path user = Files.createDirectory(work.resolve("user"));
        Signing.copy(cli.home(), user.resolve(".halfkey"));

        assertTrue(java(work, "?", user, Main.class, "list").succeeded().contains("release"));
        assertEquals("[release]\n", java(work, "?", user, Aliases.class, "").succeeded());
    }

    @Test
    void userWithoutAnAccountOrHomeVariable_isRefusedUnlessAHomeIsNamed(@TempDir Path work) throws Exception {
        Path none = Path.of("");

        java(work, "?", none, Main.class, "list").failedWith("Set HALFKEY_HOME or HOME");
        assertEquals(
                "[release]\n",
                java(work, "?", none, Aliases.class, cli.home().toString()).succeeded());
    }

    @Test
    void homeThatTheFirstReleaseLeftInTheWorkingFolder_isFoundOrNamed(@TempDir Path work) throws Exception {
        Signing.copy(cli.home(), Files.createDirectory(work.resolve("?")).resolve(".halfkey"));

        assertTrue(java(work, "?", work, Main.class, "list").succeeded().contains("release"));
        java(work, work.toString(), work, Main.class, "list").failedWith("?/.halfkey");
    }

    @Test
    void passphrase_withDecomposedAccents_opensAHomeAndABackup() throws IOException {
        Signing.copy(cli.home(), folder.resolve("accented"));
        Cli accented = cli.inHome("accented");
        accented.with("HALFKEY_NEW_PASSPHRASE", "caf\u00e9").run("passphrase").ok();
        accented.with("HALFKEY_PASSPHRASE", "caf\u00e9")
                .run("backup --out ./accented.backup")
                .ok();
        Cli decomposed = accented.with("HALFKEY_PASSPHRASE", "cafe\u0301");

        assertTrue(decomposed.run("list").ok().contains("release"));
        decomposed.inHome("restored").run("restore ./accented.backup").ok();
    }

    @Test
    void passphraseFile_withATrailingSpace_getsAHint() throws IOException {
        cli.write("padded", Rig.PASSPHRASE + " \n");
        cli.write("wrong", "wrong\n");
        cli.run("backup --out ./plain.backup").ok();

        cli.run("list --passphrase-file ./padded").failed(7, "ends with a space");
        cli.run("restore ./plain.backup --backup-passphrase-file ./padded").failed(7, "ends with a space");
        Cli.Result wrongHome =
                cli.run("restore ./plain.backup --passphrase-file ./wrong --backup-passphrase-file ./padded");
        wrongHome.failed(7, "Wrong passphrase");
        assertFalse(wrongHome.errors().contains("with a space"), wrongHome.errors());
    }

    @Test
    void output_clearsWhatAKilledCommandLeftBesideIt() throws IOException {
        for (String command : List.of("pubkey release --out ./out.pem", "backup --out ./out.backup")) {
            Path left = cli.write(".halfkey-0-1f.tmp", "partial");

            cli.run(command).ok();

            assertFalse(Files.exists(left), command);
        }
    }

    /** JDK 17 sets {@code user.home} to a question mark for a user id without an account. */
    private static Programs.Result java(Path work, String userHome, Path home, Class<?> main, String argument)
            throws Exception {
        return Programs.run(
                work,
                Map.of("HOME", home.toString(), "HALFKEY_PASSPHRASE", Rig.PASSPHRASE),
                List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Duser.home=" + userHome,
                        "-cp",
                        System.getProperty("java.class.path"),
                        main.getName(),
                        argument));
    }
}
