package dev.halfkey.e2e.policy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningKey;
import dev.halfkey.e2e.Rig;
import dev.halfkey.e2e.Signing;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.SigningServer;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An embedded server whose application has not added the optional libraries. */
class WithoutCelTest {
    @TempDir
    Path folder;

    @Test
    void node_signsWithoutAPolicy_andRefusesWithOne() throws Exception {
        try (Rig rig = new Rig(folder);
                WithoutLibraries loader = new WithoutLibraries();
                ServerAdmin admin = ServerAdmin.open(rig.serverDir())) {
            SigningKey key = rig.client().createKey("release", KeySpec.of(Curve.ED25519));
            String address = rig.server().address();
            rig.stopServer();
            Object builder = loader.loadClass(SigningServer.class.getName())
                    .getMethod("builder", Path.class)
                    .invoke(null, rig.serverDir());
            builder.getClass().getMethod("listen", String.class).invoke(builder, address);

            try (AutoCloseable server =
                    (AutoCloseable) builder.getClass().getMethod("start").invoke(builder)) {
                Signing.assertSigns(key);
                assertEquals(Set.of(), loader.denied);

                admin.setPolicy("default: allow");
                SigningException e = assertThrows(SigningException.class, () -> key.sign(new byte[1]));

                assertEquals(ErrorCode.REFUSED, e.code());
                assertTrue(e.getMessage().contains("cannot evaluate its policy"), e.getMessage());
                assertFalse(loader.denied.isEmpty());
            }
        }
    }

    /** Loads the server's classes anew, and hides the libraries from them. */
    private static final class WithoutLibraries extends URLClassLoader {
        final Set<String> denied = ConcurrentHashMap.newKeySet();

        WithoutLibraries() {
            super(
                    new URL[] {
                        SigningServer.class
                                .getProtectionDomain()
                                .getCodeSource()
                                .getLocation()
                    },
                    SigningServer.class.getClassLoader());
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.matches("(dev\\.cel|org\\.snakeyaml|com\\.google)\\..*")) {
                denied.add(name);
                throw new ClassNotFoundException(name);
            }
            if (!name.startsWith("dev.halfkey.server.")) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }
}
