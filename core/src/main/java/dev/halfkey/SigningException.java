package dev.halfkey;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failed operation. The message is one line that names the cause and the next step, and holds no secret. */
public final class SigningException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private transient ErrorCode code;

    /** The code in serialised form. A stream from release 1.0.0 has none. */
    private final @Nullable String codeName;

    private final @Nullable String approvalId;

    /** Creates an exception without a cause. */
    public SigningException(ErrorCode code, String message) {
        this(code, message, null);
    }

    /** Creates an exception with a cause. */
    public SigningException(ErrorCode code, String message, @Nullable Throwable cause) {
        this(code, message, cause, null);
    }

    private SigningException(ErrorCode code, String message, @Nullable Throwable cause, @Nullable String approvalId) {
        super(oneLine(message), cause);
        this.code = code;
        this.codeName = code.name();
        this.approvalId = approvalId;
    }

    /** Creates an exception with the code {@link ErrorCode#APPROVAL_PENDING}. */
    public static SigningException approvalPending(String approvalId, String message, @Nullable Throwable cause) {
        return new SigningException(ErrorCode.APPROVAL_PENDING, message, cause, approvalId);
    }

    /** Returns the id of the request that waits for approval, if that is the failure. */
    public Optional<String> approvalId() {
        return Optional.ofNullable(approvalId);
    }

    /** Returns the kind of failure. */
    public ErrorCode code() {
        return code;
    }

    /** Tells whether the same call may succeed later, with nobody's intervention. */
    public boolean isRetryable() {
        return code.isRetryable();
    }

    /** A code that is missing, or that only a later release knows, is read as {@link ErrorCode#UNAVAILABLE}. */
    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        in.defaultReadObject();
        try {
            code = (ErrorCode)
                    ErrorCode.class.getField(String.valueOf(codeName)).get(null);
        } catch (NoSuchFieldException | IllegalAccessException e) {
            code = ErrorCode.UNAVAILABLE;
        }
    }

    /** Messages quote file names and peers, which must not be able to forge a log line or drive a terminal. */
    private static String oneLine(String message) {
        return message.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
    }
}
