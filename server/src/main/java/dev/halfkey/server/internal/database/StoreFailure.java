package dev.halfkey.server.internal.database;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.sql.SQLException;
import java.util.Objects;

/** The database failed. A write that meets this may or may not have taken effect. */
public final class StoreFailure extends RuntimeException {
    static final String NO_PRIVILEGE = "42501";
    static final String NO_SCHEMA = "3F000";

    private static final long serialVersionUID = 1L;

    StoreFailure(Exception cause) {
        super(describe(cause), cause);
    }

    /** Returns the failure as an operator should see it. */
    public SigningException forOperator() {
        String text = String.valueOf(getMessage());
        if (text.contains("SQLITE_NOTADB") || text.contains("SQLITE_CORRUPT")) {
            return new SigningException(
                    ErrorCode.DAMAGED_STORE,
                    "The database file is damaged: " + text + ". Restore a backup into a new folder.",
                    this);
        }
        return new SigningException(
                ErrorCode.UNAVAILABLE,
                "The database failed: " + text + ". " + advice(text) + ", then try again.",
                this);
    }

    boolean isConnectionLost() {
        return isConnectionLost(this);
    }

    /** Tells whether PostgreSQL could not be reached, stopped answering or ended the session. */
    static boolean isConnectionLost(Exception failure) {
        return state(failure).startsWith("08") || state(failure).startsWith("57P");
    }

    private String advice(String text) {
        if (text.contains("SQLITE_READONLY") || text.contains("SQLITE_CANTOPEN")) {
            return "Check that this user may write to the server's folder and its files";
        }
        if (text.contains("SQLITE_BUSY")) {
            return "Wait for the other process that is writing to it";
        }
        if (text.contains("SQLITE_FULL") || text.contains("SQLITE_IOERR")) {
            return "Check that its disk works and has space";
        }
        return switch (state(this)) {
            case NO_PRIVILEGE -> "Connect as the role that owns Halfkey's schema and tables";
            case NO_SCHEMA -> "Create the schema or correct the URL";
            case "3D000" -> "Create the database or correct the URL";
            case "28000", "28P01", "08004" -> "Check the user and password, and that pg_hba.conf admits them";
            case "25006" -> "Connect to a primary that takes writes";
            case "53100" -> "Free some space on its disk";
            case "53300" -> "Raise its limit on connections";
            case "01000" -> "Check its synchronous standbys";
            default ->
                isConnectionLost()
                        ? "Check that it is reachable, and the URL's hosts and TLS settings"
                        : "Look for the cause in the database and its log";
        };
    }

    /** Returns the SQLSTATE, which PostgreSQL's driver sets. */
    private static String state(Throwable failure) {
        return driverFailure(failure) instanceof SQLException e ? Objects.requireNonNullElse(e.getSQLState(), "") : "";
    }

    /** Pools and migrations wrap the driver's exception, which is the one that names the cause. */
    private static Throwable driverFailure(Throwable failure) {
        Throwable found = failure;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SQLException) {
                found = cause;
            }
        }
        return found;
    }

    private static String describe(Throwable failure) {
        Throwable cause = driverFailure(failure);
        String line =
                String.valueOf(cause.getMessage()).strip().lines().findFirst().orElse("");
        // A JDBC URL can hold a password.
        return line.replaceAll("jdbc:\\S+", "the database").replaceAll("\\.$", "");
    }
}
