package dev.halfkey.common;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds Halfkey's folders in the user's home folder. */
public final class UserFolder {
    /** What JDK 17 reports as {@code user.home} for a user id that has no account, as in many containers. */
    private static final String UNKNOWN = "?";

    private UserFolder() {}

    /**
     * Returns a folder in the user's home folder. For a user without an account that is in {@code HOME}, unless release
     * 1.0.0 left one under the working folder.
     *
     * @param home the value of the variable {@code HOME}
     * @param variable the variable that names the folder itself, for the error when there is no home folder
     */
    public static Path resolve(String name, @Nullable String home, String variable) {
        String ofAccount = System.getProperty("user.home", UNKNOWN);
        if (!ofAccount.equals(UNKNOWN)) {
            return Path.of(ofAccount, name);
        }
        return stray(name).orElseGet(() -> {
            if (home == null || !Path.of(home).isAbsolute()) {
                throw new SigningException(
                        ErrorCode.BAD_INPUT,
                        "This user has no home folder to keep " + name + " in. Set " + variable + " or HOME.");
            }
            return Path.of(home, name);
        });
    }

    /** Returns the folder that release 1.0.0 made under the working folder for a user without an account, if any. */
    public static Optional<Path> stray(String name) {
        // Windows allows no question mark in a path.
        return Optional.of(Path.of(""))
                .filter(OwnerOnly::isPosix)
                .map(here -> here.resolve(UNKNOWN).resolve(name).toAbsolutePath())
                .filter(Files::isDirectory);
    }
}
