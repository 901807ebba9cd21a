package dev.halfkey.e2e;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.halfkey.Curve;
import dev.halfkey.EthereumInput;
import dev.halfkey.KeySpec;
import dev.halfkey.Scheme;
import dev.halfkey.client.KeyFormat;
import dev.halfkey.client.ReshareSpec;
import dev.halfkey.client.SigningBatch;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.client.WholeKey;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.testing.Releases;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes what {@link ReleasedFormatsTest} reads. {@code bin/record-release} runs it. */
class RecordFormats {
    private static final List<String> PAIR = List.of("local", "s0");
    private static final List<String> SERVERS = List.of("s0", "s1", "s2");

    @Test
    void record(@TempDir Path folder) throws Exception {
        Path stored = Files.createDirectories(Releases.recording().resolve("stored"));
        List<String> keys = new ArrayList<>();
        List<String> frames = new CopyOnWriteArrayList<>();
        try (Cluster cluster = new Cluster(folder, SERVERS.size())) {
            SigningClient client = cluster.client();
            createKeys(client);
            cluster.wire(0).set((request, server) -> {
                Response response = server.send(request);
                Base64.Encoder base64 = Base64.getEncoder();
                frames.add(request.getBodyCase() + " " + base64.encodeToString(request.toByteArray()) + " "
                        + base64.encodeToString(response.toByteArray()));
                return response;
            });
            // A key that comes and goes, so that its frames can be sent again from the start.
            Signing.assertSigns(
                    client.createKey("passing", KeySpec.of(Curve.ED25519).withParties(PAIR, 2)));
            client.refresh("passing");
            client.delete("passing");
            Signing.assertSigns(client.key("lindell-P-256").derive("m/0/7"));
            useFeatures(client);
            cluster.wire(0).set(Interceptor.Rule.HONEST);

            for (SigningKey key : client.keys()) {
                Signing.assertSigns(key);
                keys.add(key.name() + " " + new String(key.verifyingKey().encode(KeyFormat.HEX), US_ASCII).strip());
            }
            cluster.rig(0).admin().disable(Rig.CLIENT, "disabled");
            cluster.rig(0).admin().limit(Rig.CLIENT, "imported", 1000);
            client.backup(stored.resolve("home.backup"), Rig.PASSPHRASE.toCharArray());
        }
        Signing.copy(folder.resolve("home"), stored.resolve("home"));
        for (String server : SERVERS) {
            Path dir = folder.resolve(server).resolve("server");
            ReleasedFormatsTest.halfkeyServer(
                    dir, "backup", "--out", stored.resolve(server + ".backup").toString());
            Signing.copy(dir, stored.resolve(server));
        }
        Files.write(stored.resolve("keys.txt"), keys);
        Files.write(Files.createDirectories(stored.resolveSibling("wire")).resolve("frames.txt"), frames);
    }

    /** Sends the requests that release 1.0.0 lacked. */
    private static void useFeatures(SigningClient client) {
        client.ping("s0");
        client.approvals();
        client.users("taproot");
        client.planReshare("taproot", ReshareSpec.of(List.of("local", "s0", "s1"), 2));
        SigningKey output = client.key("taproot").taproot();
        output.sign(Signing.MESSAGE);
        new SigningBatch()
                .add(output, Signing.MESSAGE)
                .add(output, new byte[0])
                .sign()
                .forEach(SigningBatch.Result::signature);
        client.key("lindell-secp256k1").signEthereum(EthereumInput.message(Signing.MESSAGE));
        client.key("dkls23").presign(1);
        Signing.assertSigns(client.key("dkls23"));
    }

    private static void createKeys(SigningClient client) {
        for (Curve curve : List.of(Curve.P256, Curve.P384, Curve.P521, Curve.SECP256K1)) {
            client.createKey("dkls-" + curve, KeySpec.of(curve).withParties(PAIR, 2));
            client.createKey(
                    "lindell-" + curve, KeySpec.of(Scheme.LINDELL, curve).withParties(PAIR, 2));
        }
        client.createKey("frost", KeySpec.of(Curve.ED25519).withParties(SERVERS, 2));
        client.createKey(
                "damgard", KeySpec.of(Scheme.DAMGARD, Curve.P256).withParties(List.of("local", "s0", "s1", "s2"), 3));
        client.createKey("dkls23", KeySpec.of(Scheme.DKLS23, Curve.P256).withParties(List.of("local", "s0", "s1"), 2));
        client.createKey("taproot", KeySpec.of(Scheme.FROST, Curve.SECP256K1).withParties(PAIR, 2));
        client.createKey("disabled", Signing.P256.withParties(PAIR, 2));
        client.refresh("frost");
        client.refreshKeepingOld("dkls-P-256");
        try (WholeKey whole = WholeKey.read("46".repeat(32).getBytes(US_ASCII), Curve.SECP256K1, () -> new char[0])) {
            client.importKey("imported", KeySpec.of(Curve.SECP256K1).withParties(PAIR, 2), whole);
        }
    }
}
