package dev.halfkey.server.internal.database;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.CoreErrorCode;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.flywaydb.database.postgresql.PostgreSQLConfigurationExtension;

/** Brings a database to this release's schema. */
final class Schema {
    /** The number of the last migration. Each one after the first is a file named {@code V<number>__upgrade.sql}. */
    static final int VERSION = lastMigration();

    private Schema() {}

    /** Upgrades the tables, or creates them if it may, and returns the version that they had, which is 0 for none. */
    static int migrate(Database database, Dialect dialect, boolean create) {
        // Starting Flyway takes longer than all the rest of a command, so it runs only when it has work.
        int version = database.read(sql -> version(sql, dialect));
        if (version > VERSION) {
            throw new SigningException(
                    ErrorCode.DAMAGED_STORE, "The database was written by a newer Halfkey. Upgrade this one.");
        }
        if (version < VERSION && (version > 0 || create)) {
            database.read(sql -> {
                dialect.requireSchema(sql);
                return true;
            });
            Migration.run(dialect);
        }
        return version;
    }

    private static int lastMigration() {
        int last = 1;
        while (Schema.class.getResource("/dev/halfkey/server/schema/V" + (last + 1) + "__upgrade.sql") != null) {
            last++;
        }
        return last;
    }

    private static int version(Sql sql, Dialect dialect) {
        if (!dialect.hasTable(sql, "halfkey_schema")) {
            return 0;
        }
        return sql.one("SELECT MAX(CAST(version AS INTEGER)) FROM halfkey_schema WHERE success", Sql.Columns::count)
                .orElseThrow();
    }

    private static final class Migration {
        private Migration() {}

        // An application may bring Flyway 11, which has none of the successors of getPlugin.
        @SuppressWarnings({"deprecation", "removal"})
        static void run(Dialect dialect) {
            try {
                FluentConfiguration flyway = Flyway.configure(Schema.class.getClassLoader())
                        .dataSource(dialect.migrationSource())
                        .table("halfkey_schema")
                        .locations("classpath:dev/halfkey/server/schema")
                        .failOnMissingLocations(true)
                        .group(true)
                        .placeholders(dialect.types())
                        // Another node may be indexing a long audit log.
                        .lockRetryCount(-1);
                // Otherwise a migration and its record commit apart, and after a crash between them no node starts.
                flyway.getPluginRegister()
                        .getPlugin(PostgreSQLConfigurationExtension.class)
                        .setTransactionalLock(false);
                flyway.load().migrate();
            } catch (FlywayException e) {
                if (e.getErrorCode() == CoreErrorCode.NON_EMPTY_SCHEMA_WITHOUT_SCHEMA_HISTORY_TABLE) {
                    throw new SigningException(
                            ErrorCode.UNAVAILABLE,
                            "The database holds other tables. Give Halfkey an empty database or a schema of its own.");
                }
                throw new StoreFailure(e);
            }
        }
    }
}
