package dev.halfkey.server.internal.policy;

import java.math.BigInteger;
import java.time.Duration;

/** What one signature adds to a rule's count or sum, and the most that a window may hold. */
public record Charge(String ruleName, boolean isSum, BigInteger amount, BigInteger max, Duration window) {
    /** Returns the name under which the total is stored. It outlasts any edit that keeps the rule's name. */
    String counter() {
        return kind() + " " + ruleName;
    }

    String kind() {
        return isSum ? "sum" : "count";
    }
}
