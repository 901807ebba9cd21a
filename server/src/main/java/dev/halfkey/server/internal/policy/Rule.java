package dev.halfkey.server.internal.policy;

import dev.halfkey.server.internal.approval.ApprovalRule;
import dev.halfkey.server.internal.policy.Ruling.Effect;
import dev.halfkey.shaded.commons.io.FilenameUtils;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One rule of a policy file.
 *
 * @param label how messages refer to it
 * @param keys patterns for {@code OWNER/KEY}
 * @param reads the variables that its condition and its sum name
 */
record Rule(
        String label,
        List<String> keys,
        @Nullable Expression when,
        Effect effect,
        String reason,
        @Nullable ApprovalRule approval,
        List<Limit> limits,
        List<Variable> reads) {

    /** A sum of an expression over a window of time, or without one a count of signatures. */
    record Limit(String ruleName, @Nullable Expression of, BigInteger max, Duration window) {}

    /** A key that has changed owner still matches under its creator's name, so that its rules go with it. */
    boolean covers(Facts facts) {
        for (String pattern : keys) {
            for (String name : facts.keyNames()) {
                if (FilenameUtils.wildcardMatch(name, pattern)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns a variable that the rule names, and whose value the request does not reveal. */
    Optional<Variable> hidden(Facts facts) {
        for (Variable variable : reads) {
            if (facts.hides(variable)) {
                return Optional.of(variable);
            }
        }
        return Optional.empty();
    }

    /** Returns the rule's answer, or nothing if it does not match. A rule that cannot be evaluated denies. */
    Optional<Ruling> apply(Facts facts, Budget budget) {
        try {
            if (!matches(facts, budget)) {
                return Optional.empty();
            }
            List<Charge> charges = new ArrayList<>();
            for (Limit limit : limits) {
                Expression of = limit.of();
                BigInteger amount = of == null ? BigInteger.ONE : of.amount(facts, budget);
                if (amount.signum() < 0) {
                    return Optional.of(Ruling.deny(label, "the amount for its sum is negative"));
                }
                charges.add(new Charge(limit.ruleName(), of != null, amount, limit.max(), limit.window()));
            }
            return Optional.of(new Ruling(effect, label, reason, approval, List.copyOf(charges)));
        } catch (Expression.Failure e) {
            return Optional.of(Ruling.deny(label, e.reason()));
        }
    }

    private boolean matches(Facts facts, Budget budget) throws Expression.Failure {
        try {
            return when == null || when.test(facts, budget);
        } catch (Expression.Failure e) {
            if (e.isOtherKindOfInput() && effect == Effect.ALLOW) {
                return false;
            }
            throw e;
        }
    }
}
