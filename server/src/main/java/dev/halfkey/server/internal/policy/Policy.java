package dev.halfkey.server.internal.policy;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.server.internal.policy.Ruling.Effect;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A policy file, checked and compiled. Any number of threads may use it. */
public final class Policy {
    /** The size of the longest policy file. */
    public static final int MAX_CHARACTERS = 256 << 10;

    private final List<Rule> rules;
    private final Ruling fallback;

    Policy(List<Rule> rules, Effect fallback) {
        this.rules = rules;
        this.fallback = new Ruling(fallback, "the default", "", null, List.of());
    }

    /**
     * Reads a policy file.
     *
     * @throws SigningException that names the line of the first fault, or the library that is missing
     */
    public static Policy parse(String text) {
        // CEL cannot be a module, so on the module path the server reads it from the class path.
        Policy.class.getModule().addReads(Policy.class.getClassLoader().getUnnamedModule());
        try {
            return new PolicyParser().parse(text);
        } catch (LinkageError e) {
            throw new SigningException(
                    ErrorCode.UNAVAILABLE,
                    "A policy file needs dev.cel:cel and org.snakeyaml:snakeyaml-engine, which this program could not"
                            + " load (" + e + "). Add them to its dependencies.");
        }
    }

    /** Lists the keys that the rules name in full, as {@code OWNER/KEY}. */
    public Stream<String> keysNamed() {
        return rules.stream()
                .flatMap(rule -> rule.keys().stream())
                .filter(pattern -> !pattern.contains("*"))
                .distinct();
    }

    /** Lists the clients that the rules name in full, as owners or approvers. */
    public Stream<String> clientsNamed() {
        return rules.stream()
                .flatMap(rule -> Stream.concat(
                        rule.keys().stream().map(pattern -> pattern.split("/", 2)[0]),
                        Stream.ofNullable(rule.approval()).flatMap(approval -> approval.approvers().stream())))
                .filter(name -> !name.contains("*"))
                .distinct();
    }

    /** Returns the answer of the first rule that matches. Whatever cannot be evaluated is denied. */
    public Ruling decide(Facts facts) {
        Budget budget = new Budget();
        Ruling passedLimit = null;
        for (Rule rule : rules) {
            if (!rule.covers(facts)) {
                continue;
            }
            Optional<Variable> hidden = rule.hidden(facts);
            if (hidden.isEmpty()) {
                Optional<Ruling> ruling = rule.apply(facts, budget);
                if (ruling.isPresent()) {
                    return unlessEvading(ruling.get(), passedLimit);
                }
            } else if (rule.effect() != Effect.ALLOW) {
                return cannotRead(rule, hidden.get());
            } else if (passedLimit == null && !rule.limits().isEmpty()) {
                passedLimit = cannotRead(rule, hidden.get());
            }
        }
        return unlessEvading(fallback, passedLimit);
    }

    /** Without this, a client at its limit could send the digest of its transfer, and have a later rule allow it. */
    private static Ruling unlessEvading(Ruling ruling, @Nullable Ruling passedLimit) {
        return passedLimit != null && ruling.effect() == Effect.ALLOW ? passedLimit : ruling;
    }

    private static Ruling cannotRead(Rule rule, Variable variable) {
        return Ruling.deny(
                rule.label(), "it reads " + variable + ", which this input does not show. " + variable.advice());
    }
}
