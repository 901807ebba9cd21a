package dev.halfkey.server.internal.store;

import com.zaxxer.hikari.HikariConfig;
import java.util.List;
import java.util.Map;

/** All that differs between SQLite and PostgreSQL. */
interface Dialect {
    /** Sets the driver and its options. */
    void configure(HikariConfig pool);

    /** Tells, without connecting, that there is no database yet and that connecting would create one. */
    boolean isBlank();

    /** Tells whether a table of this name is there. */
    boolean hasTable(Sql sql, String name);

    /** Returns the column types that the migrations leave open. */
    Map<String, String> types();

    /** Returns an expression for the time in milliseconds. */
    String now();

    /** Readies a new connection for writing. */
    void prepareWriter(Sql sql);

    /** Begins a transaction that has these scopes to itself, against every node and process. */
    void beginWrite(Sql sql, List<Scope> scopes);

    /** Begins a transaction that sees one instant and holds up no writer. */
    void beginSnapshot(Sql sql);

    /** Removes what remains of deleted rows from the files, and tells whether that is finished. */
    boolean scrub(Sql sql);
}
