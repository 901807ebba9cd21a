package dev.halfkey.cli;

import dev.halfkey.SigningException;
import dev.halfkey.client.ApprovalRequest;
import dev.halfkey.client.SigningClient;
import dev.halfkey.common.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "List the requests that wait for your approval, with what each would sign.",
        footer = "  halfkey approvals")
final class ApprovalsCommand extends HomeCommand {
    @Option(names = "--json", description = "Print an array of objects, with each message whole.")
    boolean json;

    @Override
    int run(Terminal terminal) {
        try (SigningClient client = open(terminal)) {
            List<SigningException> failures = new ArrayList<>();
            List<ApprovalRequest> requests = client.approvals(failures::add);
            if (!requests.isEmpty() || failures.isEmpty()) {
                print(requests, terminal);
            }
            failures.forEach(failure -> terminal.note("halfkey: " + Advice.of(failure)));
            return failures.isEmpty() ? 0 : failures.get(0).code().exitCode();
        }
    }

    private void print(List<ApprovalRequest> requests, Terminal terminal) {
        if (json) {
            terminal.result(Json.of(requests.stream().map(ApprovalFacts::json).toList()));
        } else if (requests.isEmpty()) {
            terminal.note("No request waits for your approval.");
        } else {
            terminal.result(requests.stream().map(ApprovalFacts::text).collect(Collectors.joining("\n\n")));
        }
    }
}
