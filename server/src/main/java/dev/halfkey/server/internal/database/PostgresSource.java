package dev.halfkey.server.internal.database;

import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/** Connects to PostgreSQL. A pool that is given the URL itself sets the login timeout of the whole JVM. */
final class PostgresSource implements DataSource {
    private static final Pattern HOSTS = Pattern.compile("(?<=^jdbc:postgresql://)[^/]*");

    /**
     * A session's own settings outrank the configuration, now and after a reload. A commit must wait for the disk and
     * the standbys, and must be able to warn that it did not. Keepalives end a session whose node has lost it.
     */
    private static final String SESSION = "SET client_min_messages = warning; SET tcp_keepalives_idle = 60;"
            + " SELECT set_config('synchronous_commit', CASE current_setting('synchronous_commit')"
            + " WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, false)";

    private final Driver driver = new Driver();
    private final Properties defaults = new Properties();
    private final List<String> urls;
    private final @Nullable Integer timeoutMillis;
    private volatile int lastWorking;

    /**
     * Connects to nothing yet.
     *
     * @param timeoutMillis how long a statement may take, 0 for no limit, or null to leave that to the URL
     */
    PostgresSource(String url, @Nullable Integer timeoutMillis) {
        this.urls = withEachHostFirst(url);
        this.timeoutMillis = timeoutMillis;
        // Options in the URL override these. With another host to try, a silent one is given up sooner.
        defaults.setProperty("connectTimeout", urls.size() > 1 ? "2" : "5");
        defaults.setProperty("socketTimeout", urls.size() > 1 ? "3" : "30");
        defaults.setProperty("ApplicationName", "halfkey");
        defaults.setProperty("tcpKeepAlive", "true");
        defaults.setProperty("logServerErrorDetail", "false");
    }

    @Override
    public Connection getConnection() throws SQLException {
        int first = lastWorking;
        for (int tried = 1; ; tried++) {
            int index = (first + tried - 1) % urls.size();
            try {
                Connection connection = connect(urls.get(index));
                lastWorking = index;
                return connection;
            } catch (SQLException e) {
                if (tried == urls.size() || !StoreFailure.isConnectionLost(e)) {
                    throw e;
                }
            }
        }
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        throw new SQLFeatureNotSupportedException("The URL names the user");
    }

    @Override
    public void setLoginTimeout(int seconds) {}

    @Override
    public int getLoginTimeout() {
        // A closing pool waits this many seconds for a connection that it has begun.
        return 1;
    }

    @Override
    public void setLogWriter(PrintWriter writer) {}

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return null;
    }

    @Override
    public Logger getParentLogger() {
        return driver.getParentLogger();
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return false;
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        throw new SQLFeatureNotSupportedException("Nothing is wrapped");
    }

    private Connection connect(String url) throws SQLException {
        Connection connection = driver.connect(url, defaults);
        if (connection == null) {
            throw new SQLException("The driver does not accept the URL");
        }
        try (Statement statement = connection.createStatement()) {
            statement.execute(SESSION);
            if (timeoutMillis != null) {
                connection.setNetworkTimeout(Runnable::run, timeoutMillis);
            }
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /** The driver has one connect timeout for all hosts together, so a host that is off leaves the later ones none. */
    private static List<String> withEachHostFirst(String url) {
        Matcher list = HOSTS.matcher(url);
        if (!list.find()) {
            return List.of(url);
        }
        List<String> hosts = new ArrayList<>(List.of(list.group().split(",", -1)));
        List<String> urls = new ArrayList<>();
        while (urls.size() < hosts.size()) {
            urls.add(url.substring(0, list.start()) + String.join(",", hosts) + url.substring(list.end()));
            Collections.rotate(hosts, -1);
        }
        return urls;
    }
}
