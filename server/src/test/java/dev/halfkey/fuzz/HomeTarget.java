package dev.halfkey.fuzz;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.client.KeyFormat;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.seal.SealingKey;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.proto.store.CertificateRecord;
import dev.halfkey.proto.store.ClientBackup;
import dev.halfkey.proto.store.HeldGeneration;
import dev.halfkey.proto.store.HomeSecrets;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.proto.store.ServerRecord;
import dev.halfkey.shaded.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The files of a home, or a backup that is restored into one. Nothing here makes the client dial a server. */
final class HomeTarget implements Target {
    private static final Input INTACT = new Input(new byte[0]);

    private final Path home;
    private final Path backup;
    private final boolean restoring;
    private final ByteString dataKey = Fixtures.randomBytes(SealingKey.LENGTH);
    private final List<KeyRecord> keys = new ArrayList<>();
    private final ServerRecord server = ServerRecord.newBuilder()
            .setName("default")
            .setAddress("127.0.0.1:0")
            .setPin(Fixtures.randomBytes(32))
            .setIdentity(Identity.generate(Fixtures.RANDOM).stored())
            .build();

    HomeTarget(Path folder, boolean restoring) throws Abort {
        this.home = folder.resolve("home");
        this.backup = folder.resolve("backup");
        this.restoring = restoring;
        for (Simulation key : Fixtures.keys()) {
            Context context = key.context(Round.CLIENT);
            keys.add(KeyRecord.newBuilder()
                    .setName("k")
                    .setKey(key.key().describe())
                    .addGenerations(HeldGeneration.newBuilder()
                            .setGeneration(context.generation())
                            .setShare(ByteString.copyFrom(key.clientShare().encode())))
                    .setPartyIdentity(context.identity().stored())
                    .build());
        }
    }

    @Override
    public void run(Input input) throws Exception {
        KeyRecord key = input.pick(keys);
        boolean intact = input.isEmpty();
        Fixtures.deleteTree(home);
        boolean accepted = restoring ? restore(key, input) : read(key, input);
        assertTrue(accepted || !intact);
    }

    private boolean read(KeyRecord key, Input input) throws Exception {
        writeRecords(key, input);
        writeSecrets(input);
        return Fixtures.accepted(this::useEverything);
    }

    /** A backup that is accepted must leave a home that can be read, and one that is refused must not spoil it. */
    private boolean restore(KeyRecord key, Input input) throws Exception {
        if (input.below(2) == 1) {
            writeRecords(key, INTACT);
        }
        writeSecrets(INTACT);
        ClientBackup genuine = ClientBackup.newBuilder()
                .addKeys(key)
                .addServers(server)
                .addCertificates(CertificateRecord.newBuilder().setName("c"))
                .build();
        write(backup, Fixtures.sealed('B', genuine.toByteString(), input));
        boolean accepted;
        try (SigningClient client = open()) {
            accepted = Fixtures.accepted(() -> client.restore(backup, Fixtures.PASSPHRASE.toCharArray()));
        }
        useEverything();
        return accepted;
    }

    private void useEverything() {
        try (SigningClient client = open()) {
            client.servers().forEach(Object::toString);
            for (SigningKey key : client.keys()) {
                key.spec();
                key.publicKey();
                key.created();
                key.generation();
                key.sharesToRecover();
                if (key.curve().isEcdsa()) {
                    key.derive("m/1").verifyingKey().encode(KeyFormat.PEM);
                }
            }
        }
    }

    private SigningClient open() {
        return SigningClient.open(home, Fixtures.PASSPHRASE.toCharArray());
    }

    private void writeRecords(KeyRecord key, Input input) throws IOException {
        SealingKey sealing = new SealingKey(dataKey.toByteArray());
        write(home.resolve("keys/k.key"), Fixtures.sealed('K', "k", sealing, key.toByteString(), input));
        write(
                home.resolve("servers/default.server"),
                Fixtures.sealed('S', "default", sealing, server.toByteString(), input));
    }

    private void writeSecrets(Input input) throws IOException {
        HomeSecrets secrets = HomeSecrets.newBuilder().setDataKey(dataKey).build();
        write(home.resolve("secrets"), Fixtures.sealed('H', secrets.toByteString(), input));
    }

    private static void write(Path file, ByteString content) throws IOException {
        Files.createDirectories(file.getParent());
        Files.write(file, content.toByteArray());
    }
}
