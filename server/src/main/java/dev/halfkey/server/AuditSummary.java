package dev.halfkey.server;

/** What a successful check of the audit log covered. The server implements this, and later releases may add methods. */
public interface AuditSummary {
    /** Returns how many entries were checked. */
    long entries();

    /** Returns the id of the last of them, or 0 if the log has never had one. */
    long lastId();

    /**
     * Returns how many entries were taken as they were found, at the upgrade from release 1.0.0 or by {@link
     * ServerAdmin#acceptChanges}. They are unchanged since then, but nothing shows what happened to them before.
     */
    long foundEntries();
}
