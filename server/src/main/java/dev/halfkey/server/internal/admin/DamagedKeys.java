package dev.halfkey.server.internal.admin;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.proto.server.SharingRow;
import java.util.List;

/** How an operator is told of keys with a share that does not open. */
public final class DamagedKeys {
    private static final int MOST_NAMED = 20;

    private DamagedKeys() {}

    /**
     * Fails if any key is damaged, once the work on the others is done.
     *
     * @param names each as {@code OWNER/KEY}
     * @param outcome what was done all the same, and what to do next
     */
    public static void report(List<String> names, String outcome) {
        if (!names.isEmpty()) {
            throw new SigningException(ErrorCode.DAMAGED_STORE, describe(names) + " " + outcome);
        }
    }

    /** Returns a sentence that names the keys. */
    public static String describe(List<String> names) {
        long count = names.stream().distinct().count();
        List<String> named =
                names.stream().distinct().sorted().limit(MOST_NAMED).toList();
        String more = count > named.size() ? " and " + (count - named.size()) + " more keys" : "";
        return "The server has a damaged share of " + String.join(", ", named) + more + ".";
    }

    static String name(SharingRow key) {
        return key.getOwner() + "/" + key.getKeyName();
    }
}
