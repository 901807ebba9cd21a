package dev.halfkey.server.internal.cli;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.proto.server.ServerSecrets;
import dev.halfkey.server.internal.store.MasterKeyFile;
import dev.halfkey.server.internal.store.MasterKeyFile.Form;
import dev.halfkey.shaded.protobuf.ByteString;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProtectCommandTest extends Shell {
    private static final String MASTER = "HALFKEY_MASTER_PASSPHRASE";
    private static final String COMMAND = "HALFKEY_MASTER_KEY_COMMAND";

    @Test
    void protection_isSetChangedAndRemoved_andThePlainFileComesBackTheSame() throws IOException {
        String pin = ok("pin");
        byte[] plain = Files.readAllBytes(keyFile());
        ServerSecrets secrets = new MasterKeyFile(serverDir()).read();
        Files.writeString(dir.resolve("secret"), "open sesame\r\n");
        environment.put(MASTER, "open sesame");
        fails(7, "not protected", "clients");

        ok("protect", "--new-passphrase-file", file("secret"));

        String stored = Files.readString(keyFile(), StandardCharsets.ISO_8859_1);
        for (ByteString secret :
                List.of(secrets.getMasterKeys(0), secrets.getIdentity().getSeed())) {
            assertFalse(stored.contains(secret.toString(StandardCharsets.ISO_8859_1)));
        }
        assertEquals(pin, ok("pin"));
        environment.put(MASTER, "open sesame ");
        fails(7, "ends with a space", "clients");
        environment.remove(MASTER);
        fails(2, MASTER, "rotate");

        String program = program();
        fails(7, "--master-passphrase-file", "clients", "--master-key-command", program);
        ok("protect", "--master-passphrase-file", file("secret"), "--new-command", program);
        fails(7, "--master-key-command", "invite", "alice");
        assertFalse(Files.readString(keyFile(), StandardCharsets.ISO_8859_1).contains(program));

        ok("--master-key-command", program, "protect", "--remove");

        assertArrayEquals(plain, Files.readAllBytes(keyFile()));
        assertTrue(ok("audit").matches("(?s).*protect.*passphrase.*wrapped.*plain.*"), out);
    }

    @Test
    void protectionThatDoesNotOpen_leavesTheOldFile() throws IOException {
        ok("pin");
        byte[] plain = Files.readAllBytes(keyFile());

        fails(2, "does not unwrap", "protect", "--new-command", Programs.script(dir.resolve("one-way"), "base64"));
        fails(3, "exited with 4", "protect", "--new-command", Programs.script(dir.resolve("down"), "exit 4"));
        fails(3, "Cannot run", "protect", "--new-command", file("missing"));
        fails(2, "only one", "protect", "--remove", "--new-command", file("down"));
        fails(2, "Both", "clients", "--master-key-command", file("down"), "--master-passphrase-file", file("down"));
        fails(2, "no Halfkey server", "protect", "--remove", "--dir", file("nowhere"));

        assertArrayEquals(plain, Files.readAllBytes(keyFile()));
    }

    @Test
    void rotateBackupAndRestore_neverWriteTheKeyInTheClear() throws IOException {
        String program = program();
        environment.put(COMMAND, program);
        String pin = ok("pin");
        Files.delete(dir.resolve("calls"));

        ok("rotate");
        ok("backup", "--out", file("backup"));

        assertEquals(List.of("unwrap", "unwrap"), Files.readAllLines(dir.resolve("calls")));
        assertEquals(Form.WRAPPED, new MasterKeyFile(serverDir()).form());
        String backup = Files.readString(dir.resolve("backup"), StandardCharsets.ISO_8859_1);
        assertTrue(backup.contains("HALFKEYD\2"), "a version that release 1.0.0 refuses");
        String wrong = Programs.script(dir.resolve("wrong"), "head -c 32 /dev/zero");
        fails(7, "wrong key", "clients", "--master-key-command", wrong);

        environment.remove(COMMAND);
        fails(2, "in the clear", "restore", file("backup"), "--dir", file("new"));
        assertFalse(Files.exists(dir.resolve("new")));
        ok("pin", "--dir", file("unused"));
        fails(2, "in the clear", "restore", file("backup"), "--dir", file("unused"));

        environment.put(COMMAND, program);
        ok("restore", file("backup"), "--dir", file("new"));
        assertEquals(Form.WRAPPED, new MasterKeyFile(dir.resolve("new")).form());
        assertEquals(pin, ok("pin", "--dir", file("new")));
    }

    private Path keyFile() {
        return new MasterKeyFile(serverDir()).path();
    }

    private String program() throws IOException {
        return Programs.script(
                dir.resolve("program"),
                "echo \"$1\" >>'" + file("calls") + "'; if [ \"$1\" = wrap ]; then base64; else base64 -d; fi");
    }
}
