package dev.halfkey.server.internal.store;

import com.zaxxer.hikari.HikariConfig;
import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A database that several nodes share. */
final class Postgres implements Dialect {
    private final String url;

    Postgres(String url) {
        // The URL may hold a password, so it is never quoted. The driver would log one that lacks this form.
        if (!url.matches("jdbc:postgresql:(//[^/?@]*/)?[^/?@]*(\\?.*)?")
                || !url.matches("[^%]*(%\\p{XDigit}{2}[^%]*)*")) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The database URL is not one for PostgreSQL. Write jdbc:postgresql://HOST:PORT/NAME?user=USER, or"
                            + " leave it out to use SQLite.");
        }
        this.url = url;
    }

    @Override
    public void configure(HikariConfig pool) {
        pool.setDriverClassName("org.postgresql.Driver");
        pool.setJdbcUrl(url);
        // Options in the URL override these.
        pool.addDataSourceProperty("ApplicationName", "halfkey");
        pool.addDataSourceProperty("connectTimeout", "5");
        pool.addDataSourceProperty("socketTimeout", "30");
        pool.addDataSourceProperty("tcpKeepAlive", "true");
        pool.addDataSourceProperty("logServerErrorDetail", "false");
    }

    @Override
    public boolean isBlank() {
        return false;
    }

    @Override
    public boolean hasTable(Sql sql, String name) {
        return sql.one("SELECT to_regclass(?) IS NOT NULL", Sql.Columns::flag, name)
                .orElseThrow();
    }

    @Override
    public Map<String, String> types() {
        return Map.of("bytes", "BYTEA", "serial", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY");
    }

    @Override
    public String now() {
        return "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)";
    }

    @Override
    public void prepareWriter(Sql sql) {
        // A frozen node must not keep its locks, and no setting may acknowledge a commit that is not on disk.
        sql.execute("SET idle_in_transaction_session_timeout = '10s'");
        sql.execute("SET lock_timeout = '15s'");
        sql.execute("SELECT set_config('synchronous_commit', 'on', false)"
                + " WHERE current_setting('synchronous_commit') = 'off'");
    }

    @Override
    public void beginWrite(Sql sql, List<Scope> scopes) {
        // Every node takes its locks in ascending order, so none can deadlock.
        SortedMap<Long, Boolean> exclusive = new TreeMap<>();
        for (Scope scope : scopes) {
            List<Long> locks = scope.locks();
            for (int i = 0; i < locks.size(); i++) {
                exclusive.merge(locks.get(i), i == locks.size() - 1, Boolean::logicalOr);
            }
        }
        // Each later statement must see what was committed while this one waited.
        sql.execute("BEGIN ISOLATION LEVEL READ COMMITTED");
        sql.list(
                "SELECT CASE WHEN alone THEN pg_advisory_xact_lock(id) ELSE pg_advisory_xact_lock_shared(id) END"
                        + " FROM unnest(?, ?) AS locks (id, alone)",
                Sql.Columns::text,
                exclusive.keySet().toArray(Long[]::new),
                exclusive.values().toArray(Boolean[]::new));
    }

    @Override
    public void beginSnapshot(Sql sql) {
        sql.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    }

    /** Dead rows stay sealed in PostgreSQL's files and archives. Rotating the master key makes them unreadable. */
    @Override
    public boolean scrub(Sql sql) {
        return true;
    }
}
