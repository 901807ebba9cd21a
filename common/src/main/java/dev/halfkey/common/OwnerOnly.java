package dev.halfkey.common;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryFlag;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.Set;

/** Creates files and folders that others cannot read: by their mode on POSIX, and by their ACL on Windows. */
final class OwnerOnly {
    private OwnerOnly() {}

    /** Creates a file that must not exist yet, and opens it for writing. */
    static FileChannel createFile(Path file) throws IOException {
        FileChannel channel = FileChannel.open(
                file, Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), mode(file, "rw-------"));
        try {
            restrictAcl(file, Set.of());
            return channel;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    static void createFolder(Path folder) throws IOException {
        Files.createDirectories(folder, mode(folder, "rwx------"));
        restrictAcl(folder, Set.of(AclEntryFlag.FILE_INHERIT, AclEntryFlag.DIRECTORY_INHERIT));
    }

    /** Opens a file that never holds data, and creates it if need be. */
    static FileChannel openForLocking(Path file) throws IOException {
        boolean isNew = !Files.exists(file, LinkOption.NOFOLLOW_LINKS);
        FileChannel channel = FileChannel.open(
                file,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE),
                mode(file, "rw-------"));
        if (isNew && isPosix(file)) {
            giveToOwnerOfFolder(file);
        }
        return channel;
    }

    /** A lock file that one command under sudo made would otherwise shut the folder's owner out. */
    private static void giveToOwnerOfFolder(Path file) {
        try {
            Files.getFileAttributeView(file, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
                    .setOwner(Files.getOwner(file.resolveSibling(".")));
        } catch (IOException e) {
            // Only root may give a file away.
        }
    }

    static boolean isPosix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    private static FileAttribute<?>[] mode(Path path, String permissions) {
        return isPosix(path)
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
                }
                : new FileAttribute<?>[0];
    }

    private static void restrictAcl(Path path, Set<AclEntryFlag> flags) throws IOException {
        if (isPosix(path) || !Files.getFileStore(path).supportsFileAttributeView("acl")) {
            return;
        }
        AclFileAttributeView view = Files.getFileAttributeView(path, AclFileAttributeView.class);
        Set<UserPrincipal> allowed = new LinkedHashSet<>();
        allowed.add(view.getOwner());
        try {
            // What an elevated process creates belongs to Administrators, and its user must still be able to read it.
            allowed.add(path.getFileSystem()
                    .getUserPrincipalLookupService()
                    .lookupPrincipalByName(System.getProperty("user.name")));
        } catch (UserPrincipalNotFoundException e) {
            // A service may run under an account that has no such name. It is the owner.
        }
        view.setAcl(allowed.stream()
                .map(principal -> AclEntry.newBuilder()
                        .setType(AclEntryType.ALLOW)
                        .setPrincipal(principal)
                        .setPermissions(EnumSet.allOf(AclEntryPermission.class))
                        .setFlags(flags)
                        .build())
                .toList());
    }
}
