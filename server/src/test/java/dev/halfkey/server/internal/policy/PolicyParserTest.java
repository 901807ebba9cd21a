package dev.halfkey.server.internal.policy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PolicyParserTest {
    /** A rule that lacks nothing, so that what follows it is on line 4. */
    private static final String RULE = "default: deny\nrules:\n  - then: allow\n    ";

    private static final String NAMED = "default: deny\nrules:\n  - then: allow\n    name: daily\n    ";
    private static final String APPROVE = "default: deny\nrules:\n  - then: approve\n    ";

    static Stream<Arguments> faults() {
        return Stream.of(
                arguments("# nothing\n", 1, "is empty"),
                arguments("rules: []", 1, "needs 'default'"),
                arguments("default: approve", 1, "one of allow, deny"),
                arguments("default: deny\ndefault: allow", 2, "appears twice"),
                arguments("default: deny\n---\ndefault: allow", 2, "single document"),
                arguments("default: deny\nrules:\n\t- then: allow", 3, "not valid YAML"),
                arguments("default: deny\n# caf\uFFFD", 2, "not UTF-8"),
                arguments("default: deny\n\0", 2, "control character"),
                arguments("default: deny\nrules: " + "[".repeat(50_000), 2, "nested"),
                arguments("default: deny\nrules:\n  - keys: a/b", 3, "rule 1 needs 'then'"),
                arguments("default: deny\nrules:\n" + "  - then: deny\n".repeat(1001), 1003, "at most 1000 rules"),
                arguments(RULE + "wehn: 'false'", 4, "no field 'wehn'"),
                arguments(RULE + "when:", 4, "needs a single value"),
                arguments(RULE + "when: ! (client == 'a')", 4, "leading !"),
                arguments(RULE + "keys: release", 4, "OWNER/KEY"),
                arguments(RULE + "keys: []", 4, "is empty"),
                arguments(RULE + "reason: " + "x".repeat(201), 4, "at most 200"),
                arguments(RULE + "approvers: [bob]", 4, "no meaning"),
                arguments(RULE + "when: clinet == 'a'", 4, "undeclared reference to 'clinet'"),
                arguments(RULE + "when: eth.valeu > 1", 4, "undeclared reference"),
                arguments(RULE + "when: client == 1", 4, "no matching overload"),
                arguments(RULE + "when: eth.value > 1e18", 4, "no matching overload"),
                arguments(RULE + "when: client", 4, "true or false"),
                arguments(RULE + "when: |\n      client == 'a' &&\n      key = 'b'", 6, "in 'when'"),
                arguments(RULE + "when: dyn(eth.value) == 1", 4, "one type"),
                arguments(RULE + "when: eth.value in [1, 'two']", 4, "one type"),
                arguments(RULE + "when: eth.value < amount('1.5')", 4, "whole number"),
                arguments(RULE + "when: time.getHours('Mars/Olympus') < 9", 4, "Mars/Olympus"),
                arguments(RULE + "when: time < timestamp('soon')", 4, "in 'when'"),
                arguments(RULE + "when: key.matches('(')", 4, "missing closing )"),
                arguments(RULE + "when: key.matches(text)", 4, "in quotes"),
                arguments(RULE + "when: eth.kind == 'transaction'", 4, "one of transfer, erc20"),
                arguments(RULE + "when: erc20.method in ['approve', 'send']", 4, "one of transfer, approve"),
                arguments(RULE + "when: eth.to == '0x" + "aB".repeat(20) + "'", 4, "write 0x" + "ab".repeat(20)),
                arguments(RULE + "when: signed_value in ['0x" + "ab".repeat(32) + "']", 4, "has no 0x"),
                arguments(RULE + "when: eth.data.startsWith('095ea7b3')", 4, "starts with 0x"),
                arguments(RULE + "count: {max: 1, per: 1h}", 4, "needs a 'name'"),
                arguments(NAMED + "count: {max: -1, per: 1h}", 5, "whole number"),
                arguments(NAMED + "count: {max: 1, per: 1M}", 5, "such as 30s"),
                arguments(NAMED + "count: {max: 1, per: 367d}", 5, "at most 366d"),
                arguments(NAMED + "sum: {max: 1, per: 1h}", 5, "needs 'of'"),
                arguments(NAMED + "sum: {of: key, max: 1, per: 1h}", 5, "amount or an integer"),
                arguments(NAMED + "sum: {of: eth.value, max: 2e77, per: 1h}", 5, "below 2^256"),
                arguments(NAMED + "\n  - {name: daily, then: deny}", 6, "also named daily"),
                arguments(NAMED.replace("allow", "deny") + "count: {max: 1, per: 1h}", 5, "no meaning"),
                arguments(APPROVE, 3, "needs 'approvers'"),
                arguments(APPROVE + "approvers: bob, carol", 4, "not a name"),
                arguments(APPROVE + "approvers: [bob, bob]", 4, "twice"),
                arguments(APPROVE + "approvers: [bob]\n    expires: 31d", 5, "at most 30d"),
                arguments(APPROVE + "approvers: [bob]\n    quorum: 2", 5, "from 1 to"),
                arguments(APPROVE + "approvers: [bob]\n    quorum: 0", 5, "from 1 to"));
    }

    @ParameterizedTest(name = "{index}: {2}")
    @MethodSource("faults")
    void parse_faultyFile_namesTheLineAndTheCause(String text, int line, String cause) {
        SigningException e = assertThrows(SigningException.class, () -> Policy.parse(text));

        assertEquals(ErrorCode.BAD_INPUT, e.code());
        assertTrue(e.getMessage().contains("at line " + line + ":"), e.getMessage());
        assertTrue(e.getMessage().contains(cause), e.getMessage());
    }

    @Test
    void parse_tooLong_namesTheLimit() {
        String text = "default: deny\n#" + "x".repeat(Policy.MAX_CHARACTERS);

        String message =
                assertThrows(SigningException.class, () -> Policy.parse(text)).getMessage();

        assertTrue(message.contains("limit of " + Policy.MAX_CHARACTERS), message);
    }
}
