package dev.halfkey.e2e.policy;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.cli.testing.Cli;
import dev.halfkey.e2e.Rig;
import dev.halfkey.server.internal.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.web3j.crypto.Keys;
import org.web3j.crypto.Sign;

/** Runs the commands of docs/wallet.md, and the operator's other commands for a policy. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WalletGuideTest {
    private Rig rig;
    private Cli cli;
    private String manual;

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        Path docs = Path.of(System.getProperty("halfkey.root"), "docs");
        manual = (Files.readString(docs.resolve("policy.md")) + Files.readString(docs.resolve("wallet.md")))
                .replace("\r\n", "\n");
        rig = new Rig(folder);
        cli = Cli.fresh(folder);
        cli.run("enroll " + rig.admin().invite("alice")).ok();
    }

    @AfterAll
    void stop() {
        rig.close();
    }

    @Test
    void guide_printsWhatTheManualShows_andSignsOnePayment() throws Exception {
        run(blocks("sh").get(0).lines().findFirst().orElseThrow()).ok();
        cli.write("wallet.yaml", blocks("yaml").get(1));

        for (String step : String.join("", blocks("console")).substring(2).split("(?m)^\\$ ")) {
            String[] commandAndOutput = step.split("\n", 2);
            String output = commandAndOutput[1].strip();
            Cli.Result result = run(commandAndOutput[0]);
            String printed = new String(result.bytes(), UTF_8) + result.errors();
            assertEquals(output.startsWith("halfkey: ") ? 4 : 0, result.status(), printed);
            for (String part : output.split(" \\.\\.\\. ")) {
                assertTrue(printed.contains(part), step + " printed " + printed);
            }
        }

        byte[] payment = HexFormat.of().parseHex(new String(cli.read("payment.hex"), UTF_8));
        byte[] signature = cli.read("payment.sig");
        Sign.SignatureData parts = new Sign.SignatureData(
                (byte) (27 + signature[64]), Arrays.copyOf(signature, 32), Arrays.copyOfRange(signature, 32, 64));
        assertEquals(
                cli.run("pubkey wallet --format ethereum").ok(),
                Keys.toChecksumAddress(Keys.getAddress(Sign.signedMessageToKey(payment, parts))));
        assertFalse(Files.exists(cli.folder().resolve("second.sig")));
    }

    @Test
    void commands_setShowTryAndRemoveAPolicy() throws IOException {
        cli.run("keygen release").ok();
        String policy = blocks("yaml").get(0);
        Files.writeString(cli.folder().resolve("notepad.yaml"), policy, UTF_16);
        cli.write("faulty.yaml", policy.replace("then: allow\n    name", "then: alow\n    name"));

        run("halfkey-server policy notepad.yaml").ok();
        run("halfkey-server policy faulty.yaml").failed(2, "line 5");
        run("halfkey-server policy missing.yaml").failed(2, "missing.yaml");
        run("halfkey-server policy notepad.yaml --remove").failed(2, "either");
        assertEquals(policy.strip(), run("halfkey-server policy").ok());

        String dryRun = "halfkey-server dry-run alice/release ";
        assertEquals(
                "allow: rule 1 (builds, line 3)",
                run(dryRun + "--client ci --source 10.0.0.1").ok());
        assertEquals(
                "{\"outcome\":\"deny\",\"rule\":\"the default\",\"reason\":\"\"}",
                run(dryRun + "--time 2030-01-31T19:00:00Z --json").ok());
        run(dryRun + "--policy faulty.yaml").failed(2, "line 5");
        run(dryRun + "--digest xyz").failed(2, "hexadecimal");
        run(dryRun + "--hash sha256").failed(2, "FILE");
        run("halfkey-server dry-run alice/other").failed(2, "No key is named");

        cli.write("typos.yaml", "default: allow\nrules: [{keys: alice/relaese, then: approve, approvers: [bbo]}]");
        String warning = run("halfkey-server policy typos.yaml").errors();
        assertTrue(warning.contains("is named bbo, alice/relaese."), warning);

        run("halfkey-server policy --remove").ok();
        assertEquals("", run("halfkey-server policy").ok());
    }

    private Cli.Result run(String line) throws IOException {
        String[] words = line.split(" ", 2);
        if (words[0].equals("echo")) {
            String[] textAndFile = words[1].split(" > ");
            cli.write(textAndFile[1], textAndFile[0]);
            return new Cli.Result(0, new byte[0], "");
        }
        String arguments = words[1].replaceAll("\\w+\\.(yaml|hex|sig)", "./$0");
        if (words[0].equals("halfkey")) {
            return cli.run(arguments);
        }
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.execute(
                cli.arguments(arguments),
                Map.of("HALFKEY_DIR", rig.serverDir().toString()),
                new PrintWriter(out),
                new PrintWriter(err));
        return new Cli.Result(status, out.toString().getBytes(UTF_8), err.toString());
    }

    private List<String> blocks(String language) {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(manual)
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}
