package dev.halfkey.server.internal.approval;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.proto.server.ApprovalState;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Which clients may approve a request, how many of them must, and how long the request lasts. */
public record ApprovalRule(List<String> approvers, int quorum, Duration lifetime) {
    /** The lifetime of a request whose rule names none. */
    public static final Duration DEFAULT_LIFETIME = Duration.ofHours(24);

    /** The most approvers that a rule can name. */
    public static final int MAX_APPROVERS = 64;

    /** The longest that a request can last. */
    public static final Duration MAX_LIFETIME = Duration.ofDays(30);

    private static final Duration SHORTEST = Duration.ofSeconds(1);

    /** Refuses a rule that could never be met, or is over a limit. */
    public ApprovalRule {
        approvers = List.copyOf(approvers);
        if (approvers.isEmpty() || approvers.size() > MAX_APPROVERS) {
            throw bad("Name from 1 to " + MAX_APPROVERS + " approvers.");
        }
        approvers.forEach(name -> Wire.checkName("client", name));
        if (Set.copyOf(approvers).size() < approvers.size()) {
            throw bad("An approver is named twice. Name each once.");
        }
        if (quorum < 1 || quorum > approvers.size()) {
            throw bad("The quorum must be from 1 to " + approvers.size() + ", the number of approvers.");
        }
        if (lifetime.compareTo(SHORTEST) < 0 || lifetime.compareTo(MAX_LIFETIME) > 0) {
            throw bad("A request for approval must expire after at least a second and at most 30 days.");
        }
    }

    /** Returns the stored form for a client's request, which leaves that client out of the approvers. */
    ApprovalState.Rule forRequestOf(String client) {
        return ApprovalState.Rule.newBuilder()
                .addAllApprovers(
                        approvers.stream().filter(name -> !name.equals(client)).toList())
                .setQuorum(quorum)
                .build();
    }

    private static SigningException bad(String message) {
        return new SigningException(ErrorCode.BAD_INPUT, message);
    }
}
