package dev.halfkey.e2e;

import dev.halfkey.client.SigningClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Servers s0, s1, ... that pin each other, and one client that reaches each through an interceptor. */
public final class Cluster implements AutoCloseable {
    private final List<Rig> rigs = new ArrayList<>();
    private final List<Interceptor> wires = new ArrayList<>();
    private final Path home;
    private final SigningClient client;

    public Cluster(Path folder, int size) throws IOException {
        for (int i = 0; i < size; i++) {
            rigs.add(new Rig(folder.resolve("s" + i)));
        }
        home = folder.resolve("home");
        client = rigs.get(0).open(home);
        for (int i = 0; i < size; i++) {
            Rig rig = rigs.get(i);
            for (int peer = 0; peer < size; peer++) {
                if (peer != i) {
                    rig.admin().peer("s" + peer, rigs.get(peer).server().pin());
                }
            }
            client.enroll(rig.admin().invite(Rig.CLIENT), "s" + i);
            wires.add(new Interceptor(home, "s" + i, rig.serverDir()));
        }
    }

    public int size() {
        return rigs.size();
    }

    public Path home() {
        return home;
    }

    public SigningClient client() {
        return client;
    }

    public Rig rig(int index) {
        return rigs.get(index);
    }

    public Interceptor wire(int index) {
        return wires.get(index);
    }

    @Override
    public void close() throws IOException {
        for (Interceptor wire : wires) {
            wire.close();
        }
        rigs.forEach(Rig::close);
    }
}
