package dev.halfkey;

/** Why an operation failed, in a form that programs can branch on. Later releases may add constants. */
public final class ErrorCode {
    /** An argument or a file is wrong. Nothing was changed. */
    public static final ErrorCode BAD_INPUT = new ErrorCode("BAD_INPUT", 2);

    /** No key, client or server has that name. */
    public static final ErrorCode NOT_FOUND = new ErrorCode("NOT_FOUND", 2);

    /** The name is taken. */
    public static final ErrorCode ALREADY_EXISTS = new ErrorCode("ALREADY_EXISTS", 2);

    /** A server, or its database, could not be reached in time. */
    public static final ErrorCode UNAVAILABLE = new ErrorCode("UNAVAILABLE", 3);

    /** A server is overloaded. */
    public static final ErrorCode BUSY = new ErrorCode("BUSY", 3);

    /** The peer sent a message that failed a check, in a way that reveals nothing. Only this attempt ended. */
    public static final ErrorCode ABORTED = new ErrorCode("ABORTED", 3);

    /** The client is revoked, its token was used before, the key is disabled or over its limit, or a policy said no. */
    public static final ErrorCode REFUSED = new ErrorCode("REFUSED", 4);

    /** The server locked the key after the client failed a check. Only its operator can unlock it. */
    public static final ErrorCode LOCKED = new ErrorCode("LOCKED", 5);

    /** The server failed a check, now or earlier, or does not hold the key that the client pinned. */
    public static final ErrorCode DISTRUSTED = new ErrorCode("DISTRUSTED", 5);

    /** The client and the server hold different generations of the key. */
    public static final ErrorCode STALE_SHARE = new ErrorCode("STALE_SHARE", 6);

    /** The passphrase does not open the store. */
    public static final ErrorCode WRONG_PASSPHRASE = new ErrorCode("WRONG_PASSPHRASE", 7);

    /** A stored file is damaged, missing, or cannot be read or written. */
    public static final ErrorCode DAMAGED_STORE = new ErrorCode("DAMAGED_STORE", 7);

    /**
     * The request waits for other clients to approve it, and {@link SigningException#approvalId} names it. The same
     * call succeeds once they have.
     */
    public static final ErrorCode APPROVAL_PENDING = new ErrorCode("APPROVAL_PENDING", 8);

    private static final int RETRY = 3;

    private final String name;
    private final int exitCode;

    private ErrorCode(String name, int exitCode) {
        this.name = name;
        this.exitCode = exitCode;
    }

    /** Returns the name of the constant. */
    public String name() {
        return name;
    }

    /** Returns the status with which the command lines exit. */
    public int exitCode() {
        return exitCode;
    }

    boolean isRetryable() {
        return exitCode == RETRY;
    }

    @Override
    public String toString() {
        return name;
    }
}
