package dev.halfkey.server.internal.database;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import javax.sql.DataSource;

/** A database that several nodes share. */
final class Postgres implements Dialect {
    private static final int STATEMENT_MILLIS = 30_000;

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
    public DataSource source() {
        return new PostgresSource(url, url.matches(".*[?&]socketTimeout=.*") ? null : STATEMENT_MILLIS);
    }

    @Override
    public DataSource migrationSource() {
        return new PostgresSource(url, 0);
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public boolean isBlank() {
        return false;
    }

    @Override
    public boolean hasTable(Sql sql, String name) {
        if (sql.one("SELECT to_regclass(?) IS NOT NULL", Sql.Columns::flag, name)
                .orElseThrow()) {
            return true;
        }
        // PostgreSQL silently passes over a schema that the role may not use, so its tables would seem to be gone.
        Optional<String> forbidden = sql.one(
                "SELECT nspname FROM pg_namespace WHERE NOT has_schema_privilege(oid, 'USAGE') AND nspname = ANY"
                        + " (string_to_array(translate(current_setting('search_path'), '\" ', ''), ','))",
                Sql.Columns::text);
        if (forbidden.isPresent()) {
            throw new StoreFailure(
                    new SQLException("permission denied for schema " + forbidden.get(), StoreFailure.NO_PRIVILEGE));
        }
        return false;
    }

    @Override
    public void requireSchema(Sql sql) {
        Optional<String> missing =
                sql.one("SELECT current_setting('search_path') WHERE current_schema() IS NULL", Sql.Columns::text);
        if (missing.isPresent()) {
            throw new StoreFailure(new SQLException("there is no schema " + missing.get(), StoreFailure.NO_SCHEMA));
        }
    }

    @Override
    public Map<String, String> types() {
        return Map.of(
                "lockAll",
                "SELECT pg_advisory_xact_lock(" + Scope.ROOT + ")",
                "bytes",
                "BYTEA",
                "serial",
                "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY");
    }

    @Override
    public String now() {
        return "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)";
    }

    @Override
    public String givenId() {
        return "OVERRIDING SYSTEM VALUE";
    }

    @Override
    public void skipAuditIds(Sql sql, long through) {
        sql.list(
                "SELECT setval('audit_id_seq', ?) FROM audit_id_seq WHERE last_value <= ?",
                Sql.Columns::number,
                through,
                through);
    }

    @Override
    public void prepareWriter(Sql sql) {
        // A frozen node must not keep its locks.
        sql.execute("SET idle_in_transaction_session_timeout = '10s'");
        sql.execute("SET lock_timeout = '15s'");
    }

    @Override
    public void beginWrite(Sql sql, List<Scope> scopes) {
        // Every node takes its locks in ascending order, so none can deadlock.
        SortedMap<Long, Boolean> exclusive = new TreeMap<>();
        for (Scope scope : scopes) {
            scope.locks().forEach((lock, alone) -> exclusive.merge(lock, alone, Boolean::logicalOr));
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

    /** A writer locks the sequence in this mode before it draws an id, and keeps the lock until its row is visible. */
    @Override
    public Set<String> auditWriters(Sql sql) {
        return Set.copyOf(sql.list(
                "SELECT virtualtransaction FROM pg_locks WHERE relation = to_regclass('audit_id_seq') AND granted"
                        + " AND mode = 'RowExclusiveLock'"
                        + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
                Sql.Columns::text));
    }

    /** Dead rows stay sealed in PostgreSQL's files and archives. Rotating the master key makes them unreadable. */
    @Override
    public boolean scrub(Sql sql) {
        return true;
    }
}
