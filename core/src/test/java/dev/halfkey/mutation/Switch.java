package dev.halfkey.mutation;

import dev.halfkey.internal.protocol.Check;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** What the altered copies of {@link Check} and of the server's guards ask before they refuse. */
public final class Switch {
    /** For each check and line that was reached, the tests in which it failed. */
    static final Map<String, Set<String>> SITES = new ConcurrentSkipListMap<>();

    static volatile String runningTest = "";
    static volatile String disabledSite = "";

    private Switch() {}

    /** Notes the check, and tells whether it is to abort. */
    public static boolean fails(Check check, boolean condition) {
        if (!(check instanceof Enum<?>)) {
            return !condition;
        }
        String site = check.name() + " at " + caller();
        SITES.computeIfAbsent(site, unused -> ConcurrentHashMap.newKeySet());
        return !condition && refuses(site);
    }

    /** Notes that the running test has tripped a guard, and tells whether the guard is enabled. */
    public static boolean refuses(String site) {
        if (disabledSite.isEmpty()) {
            SITES.computeIfAbsent(site, unused -> ConcurrentHashMap.newKeySet()).add(runningTest);
        }
        return isEnabled(site);
    }

    /** Tells whether a guard is enabled. */
    public static boolean isEnabled(String site) {
        return !site.equals(disabledSite);
    }

    private static String caller() {
        return StackWalker.getInstance()
                .walk(frames -> frames.skip(2)
                        .filter(frame -> !frame.getClassName().equals(Check.class.getName()))
                        .findFirst()
                        .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                        .orElseThrow());
    }
}
