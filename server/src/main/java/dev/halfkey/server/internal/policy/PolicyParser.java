package dev.halfkey.server.internal.policy;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.server.internal.approval.ApprovalRule;
import dev.halfkey.server.internal.policy.Rule.Limit;
import dev.halfkey.server.internal.policy.Ruling.Effect;
import dev.halfkey.server.internal.policy.YamlValue.Fields;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one policy file. Whatever it does not know is a fault, since a mistyped field would loosen a rule. */
final class PolicyParser {
    private static final int MAX_RULES = 1000;
    private static final int MAX_REASON = 200;

    private final ConditionCompiler compiler;
    private final Set<String> names = new HashSet<>();

    PolicyParser() {
        compiler = new ConditionCompiler();
    }

    Policy parse(String text) {
        if (text.length() > Policy.MAX_CHARACTERS) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The policy is longer than the limit of " + Policy.MAX_CHARACTERS + " characters. Shorten it.");
        }
        Fields file = YamlValue.read(text).fields("default", "rules");
        List<Rule> rules = new ArrayList<>();
        for (YamlValue item : file.find("rules").map(YamlValue::items).orElse(List.of())) {
            if (rules.size() == MAX_RULES) {
                throw item.fault("a policy has at most " + MAX_RULES + " rules");
            }
            rules.add(rule(new YamlValue("rule " + (rules.size() + 1), item.node())));
        }
        return new Policy(List.copyOf(rules), effect(file.require("default"), "allow", "deny"));
    }

    private Rule rule(YamlValue rule) {
        Fields fields =
                rule.fields("name", "keys", "when", "then", "reason", "approvers", "quorum", "expires", "count", "sum");
        Optional<String> name = fields.find("name").map(this::ruleName);
        List<String> keys = fields.find("keys").map(PolicyParser::keys).orElse(List.of("*"));
        Optional<Expression> when = fields.find("when").map(value -> expression(value, false));
        Effect effect = effect(fields.require("then"), "allow", "deny", "approve");
        if (effect == Effect.DENY) {
            forbid(fields, "a rule that denies", "count", "sum");
        }
        List<Limit> limits = Stream.of("count", "sum")
                .flatMap(kind -> fields.find(kind).map(value -> limit(value, kind.equals("sum"), name)).stream())
                .toList();
        List<Variable> reads = Stream.concat(
                        when.stream(), limits.stream().flatMap(limit -> Stream.ofNullable(limit.of())))
                .flatMap(expression -> expression.reads().stream())
                .distinct()
                .toList();
        return new Rule(
                rule.name() + " (" + name.map(given -> given + ", ").orElse("") + "line " + rule.line() + ")",
                keys,
                when.orElse(null),
                effect,
                fields.find("reason").map(PolicyParser::reason).orElse(""),
                approval(fields, effect),
                limits,
                reads);
    }

    private String ruleName(YamlValue value) {
        if (!names.add(name(value))) {
            throw value.fault("an earlier rule is also named " + value.text());
        }
        return value.text();
    }

    private Limit limit(YamlValue limit, boolean isSum, Optional<String> ruleName) {
        Fields fields = isSum ? limit.fields("of", "max", "per") : limit.fields("max", "per");
        return new Limit(
                ruleName.orElseThrow(() -> limit.fault("a rule with " + limit.name()
                        + " needs a 'name', under which the total is kept when the policy changes")),
                isSum ? expression(fields.require("of"), true) : null,
                number(fields.require("max")),
                window(fields.require("per")));
    }

    private Expression expression(YamlValue value, boolean isAmount) {
        try {
            return isAmount ? compiler.amount(value.text()) : compiler.condition(value.text());
        } catch (ConditionCompiler.Mistake e) {
            throw value.faultWithin(e.line, "in " + value.name() + ", " + e.problem);
        }
    }

    private static @Nullable ApprovalRule approval(Fields rule, Effect effect) {
        if (effect != Effect.APPROVE) {
            forbid(rule, "a rule without 'then: approve'", "approvers", "quorum", "expires");
            return null;
        }
        List<String> approvers = new ArrayList<>();
        for (YamlValue approver : someItems(rule.require("approvers"))) {
            if (approvers.contains(name(approver))) {
                throw approver.fault(approver.text() + " is among the approvers twice");
            }
            approvers.add(approver.text());
        }
        Optional<YamlValue> given = rule.find("quorum");
        BigInteger quorum = given.map(PolicyParser::number).orElse(BigInteger.ONE);
        if (quorum.signum() == 0 || quorum.compareTo(BigInteger.valueOf(approvers.size())) > 0) {
            throw given.orElseThrow().fault("'quorum' must be from 1 to the number of approvers, " + approvers.size());
        }
        if (approvers.size() > ApprovalRule.MAX_APPROVERS) {
            throw rule.require("approvers").fault("a rule has at most " + ApprovalRule.MAX_APPROVERS + " approvers");
        }
        Duration lifetime = rule.find("expires")
                .map(value -> duration(value, ApprovalRule.MAX_LIFETIME))
                .orElse(ApprovalRule.DEFAULT_LIFETIME);
        return new ApprovalRule(approvers, quorum.intValueExact(), lifetime);
    }

    private static List<String> keys(YamlValue keys) {
        List<String> patterns = new ArrayList<>();
        for (YamlValue item : someItems(keys)) {
            String[] parts = item.text().replace('*', 'a').split("/", -1);
            if (!item.text().equals("*")
                    && (parts.length != 2 || !Stream.of(parts).allMatch(Wire::isName))) {
                throw item.fault("'" + item.text() + "' does not name keys. Write OWNER/KEY, with * for any text");
            }
            patterns.add(item.text().replaceAll("\\*+", "*"));
        }
        return List.copyOf(patterns);
    }

    private static Effect effect(YamlValue value, String... choices) {
        if (!List.of(choices).contains(value.text())) {
            throw value.fault(value.name() + " is one of " + String.join(", ", choices));
        }
        return Effect.valueOf(value.text().toUpperCase(Locale.ROOT));
    }

    private static Duration window(YamlValue value) {
        return duration(value, Usage.MAX_WINDOW);
    }

    private static Duration duration(YamlValue value, Duration longest) {
        String text = value.text().toUpperCase(Locale.ROOT);
        if (value.text().matches("[1-9][0-9]{0,8}[smhd]")) {
            Duration window = Duration.parse((text.endsWith("D") ? "P" : "PT") + text);
            if (window.compareTo(longest) <= 0) {
                return window;
            }
        }
        throw value.fault(
                value.name() + " is a time such as 30s, 10m, 24h or 7d, and at most " + longest.toDays() + "d");
    }

    private static BigInteger number(YamlValue value) {
        try {
            return Amount.parse(value.text());
        } catch (IllegalArgumentException e) {
            throw value.fault("in " + value.name() + ", " + e.getMessage());
        }
    }

    private static String reason(YamlValue value) {
        if (value.text().length() > MAX_REASON) {
            throw value.fault("a reason has at most " + MAX_REASON + " characters");
        }
        return value.text().replaceAll("\\s+", " ");
    }

    private static String name(YamlValue value) {
        if (!Wire.isName(value.text())) {
            throw value.fault("'" + value.text() + "' is not a name. Use letters, digits, '.', '_' and '-'");
        }
        return value.text();
    }

    private static List<YamlValue> someItems(YamlValue list) {
        if (list.items().isEmpty()) {
            throw list.fault(list.name() + " is empty");
        }
        return list.items();
    }

    private static void forbid(Fields rule, String where, String... fields) {
        for (String field : fields) {
            rule.find(field).ifPresent(value -> {
                throw value.fault(value.name() + " has no meaning in " + where);
            });
        }
    }
}
