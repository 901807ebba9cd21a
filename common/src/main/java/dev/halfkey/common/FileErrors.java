package dev.halfkey.common;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileLockInterruptionException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Objects;

/** Words for failed file operations. */
public final class FileErrors {
    private FileErrors() {}

    /** Describes a failure to {@code verb} a file. An interrupt gives {@code UNAVAILABLE}, whatever the code. */
    public static SigningException of(ErrorCode code, String verb, Path file, IOException e) {
        return of(code, verb, file.toString(), e);
    }

    /** Does the same for something that has a name but no path, such as standard input. */
    public static SigningException of(ErrorCode code, String verb, String name, IOException e) {
        if (isInterrupt(e)) {
            return new SigningException(
                    ErrorCode.UNAVAILABLE, "Interrupted while trying to " + verb + " " + name + ". Retry.", e);
        }
        return new SigningException(
                code,
                "Cannot " + verb + " " + name + ": " + reason(e) + ". Check the path, its permissions and the disk.",
                e);
    }

    /** Reports that an outside service failed. It is never DAMAGED_STORE, since damaged records get replaced. */
    public static SigningException unavailable(String what, IOException e) {
        String reason = Objects.requireNonNullElse(e.getMessage(), e.getClass().getSimpleName());
        return new SigningException(
                ErrorCode.UNAVAILABLE,
                "Cannot " + what + ": " + reason.lines().findFirst().orElse("").replaceFirst("\\.$", "")
                        + ". Check that it is set up and can be reached, then retry.",
                e);
    }

    /** Tells whether an operation failed only because its thread was interrupted. */
    public static boolean isInterrupt(IOException e) {
        return e instanceof ClosedByInterruptException
                || e instanceof FileLockInterruptionException
                || e instanceof InterruptedIOException;
    }

    private static String reason(IOException e) {
        if (e instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (e instanceof FileAlreadyExistsException || e instanceof NotDirectoryException) {
            return "a file is in the way";
        }
        String reason = e instanceof FileSystemException fault ? fault.getReason() : e.getMessage();
        return Objects.requireNonNullElse(reason, e.getClass().getSimpleName());
    }
}
