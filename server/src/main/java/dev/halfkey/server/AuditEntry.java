package dev.halfkey.server;

import java.time.Instant;

/**
 * One row of the audit log. Text that does not apply is empty. The server implements this, and later releases may add
 * methods, actions and outcomes.
 */
public interface AuditEntry {
    /** Returns its place in the log, for {@link AuditQuery#after}. */
    long id();

    /** Returns when it was written, by the database's clock. */
    Instant time();

    /** Returns the client that acted, or that an operator acted on. */
    String client();

    /** Returns the key's name, as its owner knows it. */
    String key();

    /** Returns what was asked, such as {@code sign}, {@code create}, {@code enroll} or {@code revoke}. */
    String action();

    /** Returns {@code signed}, {@code done}, {@code refused}, {@code aborted} or {@code locked}. */
    String outcome();

    /**
     * Returns {@link SigningRequest#digest} in hex, as the client sent it. Different digests can have the same
     * signature, so find one with {@link AuditQuery#digest} and not by comparing this.
     */
    String digest();

    /** Returns the derivation path of a signing request. */
    String path();

    /**
     * Returns the reason for a refusal, the check that failed, or what an operator set, in one line. Repeats of a
     * refusal within a minute share one further entry, which gives their number here.
     */
    String detail();

    /** Returns the IP address that a client's request came from. */
    default String source() {
        return "";
    }

    /** Returns the system user who ran an operator's command, or whose process called {@link ServerAdmin}. */
    default String operator() {
        return "";
    }
}
