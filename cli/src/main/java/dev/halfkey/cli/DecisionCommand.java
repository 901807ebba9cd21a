package dev.halfkey.cli;

import dev.halfkey.client.ApprovalRequest;
import dev.halfkey.client.SigningClient;
import dev.halfkey.internal.codec.ApprovalHashes;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** A subcommand that decides another client's request, and shows what that would sign. */
abstract class DecisionCommand extends HomeCommand {
    @Command(description = "Approve another client's request to sign.", footer = "  halfkey approve ID")
    static final class Approve extends DecisionCommand {
        @Override
        List<ApprovalRequest> decide(SigningClient client) {
            return client.approve(id);
        }

        @Override
        String outcome(ApprovalRequest request) {
            return "Approved on server '" + request.server() + "'."
                    + (request.missingApprovals() == 0 ? "" : " It needs " + request.missingApprovals() + " more.");
        }
    }

    @Command(description = "Deny another client's request to sign, until it expires.", footer = "  halfkey deny ID")
    static final class Deny extends DecisionCommand {
        @Override
        List<ApprovalRequest> decide(SigningClient client) {
            return client.deny(id);
        }

        @Override
        String outcome(ApprovalRequest request) {
            return "Denied on server '" + request.server() + "'.";
        }
    }

    @Parameters(index = "0", paramLabel = "ID", description = "The request's id, from 'halfkey approvals'.")
    String id = "";

    @Override
    final int run(Terminal terminal) {
        ApprovalHashes.parse(id);
        try (SigningClient client = open(terminal)) {
            List<ApprovalRequest> decided = decide(client);
            terminal.result(ApprovalFacts.subject(decided.get(0)));
            decided.forEach(request -> terminal.note(outcome(request)));
            return 0;
        }
    }

    abstract List<ApprovalRequest> decide(SigningClient client);

    abstract String outcome(ApprovalRequest request);
}
