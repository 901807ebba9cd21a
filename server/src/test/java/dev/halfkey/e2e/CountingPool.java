package dev.halfkey.e2e;

import com.zaxxer.hikari.HikariDataSource;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.spi.JdbcShareStore;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The least helpful pool: one connection, without autocommit. It notes each statement that is prepared. */
final class CountingPool extends HikariDataSource {
    final List<String> statements = new CopyOnWriteArrayList<>();

    CountingPool(String url) {
        setJdbcUrl(url);
        setMaximumPoolSize(1);
        setAutoCommit(false);
    }

    JdbcShareStore store(String home) {
        return JdbcShareStore.of(this, "shares", home).createTable();
    }

    SigningClient open(String home) {
        return SigningClient.open(store(home), Rig.PASSPHRASE.toCharArray(), ClientOptions.defaults());
    }

    @Override
    public Connection getConnection() throws SQLException {
        Connection real = super.getConnection();
        return (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (self, method, arguments) -> {
                    if (method.getName().equals("prepareStatement")) {
                        statements.add((String) arguments[0]);
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
