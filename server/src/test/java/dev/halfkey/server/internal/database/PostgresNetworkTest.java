package dev.halfkey.server.internal.database;

import static dev.halfkey.server.testing.Background.inBackground;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.client.SigningKey;
import dev.halfkey.e2e.Rig;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.ForgetfulRelay;
import dev.halfkey.server.testing.Monitoring;
import dev.halfkey.testing.Independent;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.net.SocketFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Trouble between a server and PostgreSQL. */
@Tag("heavy")
class PostgresNetworkTest {
    /** Well under the 30 seconds after which a silent connection is given up anyway. */
    private static final int SECONDS = 15;

    private static final byte[] MESSAGE = {1, 2, 3};

    @TempDir
    Path dir;

    @Test
    void sign_afterTheDatabaseConnectionsAreForgotten_works() throws Exception {
        try (ForgetfulRelay relay = new ForgetfulRelay(Backend.postgresPort());
                Rig rig = new Rig(
                        dir, settings -> settings.database(url(relay.port())).metrics("127.0.0.1:0"))) {
            SigningKey key = rig.client().createKey("k", KeySpec.of(Curve.P256));
            String monitor = rig.server().metricsAddress().orElseThrow();
            for (int i = 0; i < 2; i++) {
                relay.forgetFlows();
                Independent.assertSigned(
                        key.curve(),
                        key.publicKey(),
                        MESSAGE,
                        inBackground(() -> key.sign(MESSAGE)).get(SECONDS, TimeUnit.SECONDS));
            }
            relay.forgetFlows();
            inBackground(() -> {
                        Monitoring.awaitHealth(monitor, 200);
                        return rig.admin().invite("bob");
                    })
                    .get(SECONDS, TimeUnit.SECONDS);

            relay.close();
            Monitoring.awaitHealth(monitor, 503);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 600})
    void read_afterAFullPoolIsForgotten_works(int idleMillis) throws Exception {
        try (ForgetfulRelay relay = new ForgetfulRelay(Backend.postgresPort());
                Store store = Store.open(dir, url(relay.port()))) {
            openConnections(store.database(), 7);
            // The pool tests only a connection that has been idle for half a second.
            Thread.sleep(idleMillis);
            relay.forgetFlows();

            Future<Long> read = inBackground(() -> store.database().read(Sql::now));
            assertTrue(read.get(SECONDS, TimeUnit.SECONDS) > 0);
        }
    }

    @Test
    void read_thatIsMerelySlow_finishes() {
        try (Store store = Store.open(dir, Backend.POSTGRES.create())) {
            String query = "SELECT 7 FROM pg_sleep(2.5)";

            assertEquals(
                    7,
                    store.database()
                            .read(sql -> sql.one(query, Sql.Columns::count))
                            .orElseThrow());
        }
    }

    @Test
    void write_onAWorkingConnection_spendsNoRoundTripOnTestingIt() throws IOException {
        try (ForgetfulRelay relay = new ForgetfulRelay(Backend.postgresPort());
                Store store = Store.open(dir, url(relay.port()))) {
            long fewest = Long.MAX_VALUE;
            for (int i = 0; i < 10; i++) {
                long before = relay.chunksSent();
                store.database().change(Scope.ALL, sql -> SettingsTable.put(sql, "name", "value"));
                fewest = Math.min(fewest, relay.chunksSent() - before);
            }
            assertEquals(4, fewest, "begin, lock, write and commit");
        }
    }

    /** A host that is off never answers a connection attempt. A frozen one accepts it and says nothing. */
    @ParameterizedTest
    @ValueSource(strings = {"off", "frozen"})
    void requests_whenTheFirstHostFails_useTheSecond(String failure) throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
            String url = url(silent.getLocalPort() + ",127.0.0.1:" + Backend.postgresPort())
                    + "&targetServerType=primary&hostRecheckSeconds=1&socketFactory=" + Network.class.getName();
            Network.portThatIsOff = failure.equals("off") ? silent.getLocalPort() : 0;
            try (Store store = inBackground(() -> Store.open(dir, url)).get(2 * SECONDS, TimeUnit.SECONDS)) {
                Thread.sleep(1_100); // The driver forgets which host failed.
                assertTrue(openConnections(store.database(), 4) > 0);
            }
        }
    }

    private static long openConnections(Database database, int count) {
        return database.read(sql -> count == 1 ? sql.now() : openConnections(database, count - 1));
    }

    private static String url(Object port) {
        return Backend.POSTGRES.create().replace(":" + Backend.postgresPort() + "/", ":" + port + "/");
    }

    /** Loopback as if it were a real network, where connecting takes time and one host may be off. */
    public static final class Network extends SocketFactory {
        private static final int CONNECT_MILLIS = 20;

        static volatile int portThatIsOff;

        @Override
        public Socket createSocket() {
            return new Socket() {
                @Override
                public void connect(SocketAddress address, int timeout) throws IOException {
                    if (timeout < CONNECT_MILLIS || address.toString().endsWith(":" + portThatIsOff)) {
                        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(timeout));
                        throw new SocketTimeoutException("Connect timed out");
                    }
                    super.connect(address, timeout);
                }
            };
        }

        @Override
        public Socket createSocket(String host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(String host, int port, InetAddress local, int localPort) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
            throw new UnsupportedOperationException();
        }
    }
}
