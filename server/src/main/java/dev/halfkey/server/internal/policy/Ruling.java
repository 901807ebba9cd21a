package dev.halfkey.server.internal.policy;

import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.server.internal.approval.ApprovalRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a policy file says about one request.
 *
 * @param rule what decided, such as "rule 2 (line 7)" or "the default"
 * @param reason the rule's own reason, or why it could not be applied; it may be empty
 * @param approval present exactly if the effect is {@link Effect#APPROVE}
 * @param charges what a signature would add to the rule's count and sum
 */
public record Ruling(
        Effect effect, String rule, String reason, @Nullable ApprovalRule approval, List<Charge> charges) {
    /** What is to happen. */
    public enum Effect {
        /** Sign, within the rule's limits. */
        ALLOW,
        /** Refuse. */
        DENY,
        /** Sign, within the rule's limits, once enough approvers agree. */
        APPROVE
    }

    /** The answer to every request while no policy is set. */
    public static final Ruling WITHOUT_POLICY = new Ruling(Effect.ALLOW, "no policy", "", null, List.of());

    static Ruling deny(String rule, String reason) {
        return new Ruling(Effect.DENY, rule, reason, null, List.of());
    }

    /** Returns this ruling, or a denial if the key's counts and sums have no room for its charges. */
    public Ruling within(KeyControls key, long now) {
        if (charges.isEmpty()) {
            return this;
        }
        return Usage.exceeded(Usage.of(key), charges, now)
                .map(limit -> deny(rule, reason.isEmpty() ? limit : reason + " (" + limit + ")"))
                .orElse(this);
    }

    /** Returns this ruling with only its counts. */
    public Ruling withoutSums() {
        return new Ruling(
                effect,
                rule,
                reason,
                approval,
                charges.stream().filter(charge -> !charge.isSum()).toList());
    }

    /** Names what decided, and its reason if there is one. */
    public String explanation() {
        return reason.isEmpty() ? rule : rule + ": " + reason;
    }
}
