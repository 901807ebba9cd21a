package dev.halfkey.cli;

import java.util.ArrayList;
import java.util.List;
import javax.security.auth.x500.X500Principal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "Print a certificate request (PKCS#10) for an authority to answer.",
        footer = "  halfkey csr web --subject 'CN=example.com,O=Example' --san example.com > web.csr")
final class CsrCommand extends ChildKeyCommand {
    @Option(
            names = "--subject",
            paramLabel = "DN",
            required = true,
            description = "Such as CN=example.com,O=Example or /O=Example/CN=example.com.")
    String subject = "";

    @Option(
            names = "--san",
            paramLabel = "NAME",
            description = "An alternative name: a host, address, email or URI, with or without DNS:, IP:, email: or"
                    + " URI:; or otherName:msUPN;UTF8:NAME. Repeat it, or list several with commas.")
    List<String> alternativeNames = new ArrayList<>();

    @Option(
            names = "--usage",
            paramLabel = "USAGE",
            split = ",",
            description = "A key usage or extended key usage, such as digitalSignature, clientAuth or codeSigning.")
    List<String> usages = new ArrayList<>();

    @Option(names = "--out", paramLabel = "FILE", description = "Write to this file, not standard output.")
    String out = Streams.STANDARD;

    @Override
    void runOnKey(Terminal terminal) {
        X500Principal principal = DistinguishedNames.parse(subject.strip());
        List<String> names = new ArrayList<>();
        alternativeNames.forEach(list -> names.addAll(NameLists.split(list, terminal)));
        Destination destination = Destination.of(out, List.of(), this, terminal);
        withKey(
                terminal,
                key -> destination.write(
                        Pem.of("CERTIFICATE REQUEST", key.certificateRequest(principal, names, usages)), terminal));
    }
}
