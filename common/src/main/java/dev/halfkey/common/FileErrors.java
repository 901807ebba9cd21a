package dev.halfkey.common;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Words for failed file operations. */
public final class FileErrors {
    private FileErrors() {}

    /** Describes a failure to {@code verb} a file. */
    public static SigningException of(ErrorCode code, String verb, Path file, IOException e) {
        return new SigningException(
                code,
                "Cannot " + verb + " " + file + ": " + reason(e) + ". Check the path, its permissions and the disk.",
                e);
    }

    private static String reason(IOException e) {
        if (e instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (e instanceof FileAlreadyExistsException) {
            return "a file is in the way";
        }
        return String.valueOf(e instanceof FileSystemException fault ? fault.getReason() : e.getMessage());
    }
}
