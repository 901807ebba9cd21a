package dev.halfkey.server.internal.policy;

import dev.cel.common.ast.CelExpr;
import dev.cel.common.values.CelByteString;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelEvaluationListener;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelVariableResolver;
import java.math.BigInteger;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A compiled CEL expression.
 *
 * @param reads the variables that it names
 * @param searches for the id of the argument of each {@code contains} and {@code matches}, the size of the regular
 *     expression, or 0 if the argument is plain text
 */
record Expression(CelRuntime.Program program, List<Variable> reads, Map<Long, Integer> searches) {
    /** An expression had no value. */
    static final class Failure extends Exception {
        private static final long serialVersionUID = 1L;

        private final String reason;
        private final boolean otherKindOfInput;

        Failure(String reason, boolean otherKindOfInput) {
            super(reason, null, false, false);
            this.reason = reason;
            this.otherKindOfInput = otherKindOfInput;
        }

        String reason() {
            return reason;
        }

        /** Tells whether the expression needed a variable that does not apply to this kind of input. */
        boolean isOtherKindOfInput() {
            return otherKindOfInput;
        }
    }

    boolean test(Facts facts, Budget budget) throws Failure {
        return (Boolean) evaluate(facts, budget);
    }

    BigInteger amount(Facts facts, Budget budget) throws Failure {
        return Amount.numberOf(evaluate(facts, budget));
    }

    private Object evaluate(Facts facts, Budget budget) throws Failure {
        Evaluation evaluation = new Evaluation(facts, budget, searches);
        Object result = null;
        CelEvaluationException error = null;
        try {
            result = program.trace(evaluation, evaluation);
        } catch (CelEvaluationException e) {
            error = e;
        }
        // CEL drops the error of one side of || if the other is true, so a result does not show that the budget held.
        if (budget.isSpent()) {
            throw new Failure("it takes too long to evaluate", false);
        }
        if (result instanceof Boolean || result instanceof Long || result instanceof Amount) {
            return result;
        }
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            if (cause instanceof NotApplicable absent) {
                throw new Failure("it reads " + absent.variable + ", which this kind of input does not have", true);
            }
        }
        throw new Failure("it failed: " + (error == null ? "it has no value" : error.getMessage()), false);
    }

    private static final class NotApplicable extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final Variable variable;

        NotApplicable(Variable variable) {
            super(variable.toString(), null, false, false);
            this.variable = variable;
        }
    }

    /** Supplies the variables of one evaluation, and pays for each value before anything is done with it. */
    private static final class Evaluation implements CelVariableResolver, CelEvaluationListener {
        private static final int STEP = 100;

        /** Comparing and converting take far less time for each character than a regular expression does. */
        private static final int CHARACTERS_PER_UNIT = 16;

        private final Facts facts;
        private final Budget budget;
        private final Map<Long, Integer> searches;
        private long longestText;

        Evaluation(Facts facts, Budget budget, Map<Long, Integer> searches) {
            this.facts = facts;
            this.budget = budget;
            this.searches = searches;
        }

        @Override
        public Optional<Object> find(String name) {
            return Variable.named(name)
                    .filter(variable -> !facts.hides(variable))
                    .map(variable -> facts.value(variable).orElseThrow(() -> new NotApplicable(variable)));
        }

        @Override
        public void callback(CelExpr expr, Object value) {
            Integer pattern = searches.get(expr.id());
            if (pattern != null) {
                // The text to search has been evaluated already, so it is no longer than the longest so far.
                budget.spend(longestText * (pattern > 0 ? pattern : 1 + length(value) / CHARACTERS_PER_UNIT));
            }
            longestText = Math.max(longestText, length(value));
            if (expr.getKind() == CelExpr.ExprKind.Kind.CALL) {
                budget.spend(length(value));
            }
            payFor(value);
        }

        private void payFor(Object value) {
            budget.spend(STEP + length(value) / CHARACTERS_PER_UNIT);
            if (value instanceof Collection<?> list) {
                list.forEach(this::payFor);
            } else if (value instanceof Map<?, ?> map) {
                payFor(map.keySet());
                payFor(map.values());
            }
        }

        private static long length(@Nullable Object value) {
            return value instanceof String text
                    ? text.length()
                    : value instanceof CelByteString bytes ? bytes.size() : 0;
        }
    }
}
