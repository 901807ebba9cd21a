package dev.halfkey.e2e.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.cli.Main;
import dev.halfkey.cli.testing.Cli;
import dev.halfkey.e2e.Rig;
import dev.halfkey.testing.Programs;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code csr} signs, as OpenSSL reads it. */
class RequestCommandTest extends WithServer {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "straße.example | xn--",
                "DNS:οδός.example | xn--",
                "a\u200db.example | xn--",
                "otherName:msUPN;INT:5 | UTF8",
                "mailto:u@example.org | not a valid",
                "UPN:u@example.org | not a valid",
                "URI:https://example.org/gr\ufffd\ufffdn | UTF-8 locale"
            })
    void csr_nameThatWouldChange_isRefused(String name, String words) {
        assertRefusedUnsigned(words, "--subject", "CN=x", "--san", name);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "xn--strae-oqa.example,BÜCHER.example | DNS:xn--strae-oqa.example, DNS:xn--bcher-kva.example",
                "otherName:msUPN;UTF8:u@example.org | othername:UPN:u@example.org",
                "otherName:1.3.6.1.4.1.311.20.2.3;UTF8:u@example.org,a.example"
                        + " | othername:UPN:u@example.org, DNS:a.example",
                "email=u@example.org,DNS.1 = a.example,IP Address:192.0.2.1"
                        + " | email:u@example.org, DNS:a.example, IP Address:192.0.2.1",
                "URI:https://example.org/a,b | URI:https://example.org/a,b",
                "ldap://example.org/CN=a,DC=b?c,d,DNS:e | URI:ldap://example.org/CN=a,DC=b?c,d, DNS:e",
                "URI:https://example.org/a\\,b.html | URI:https://example.org/a,b.html",
                "spiffe://example.org/a,spiffe://example.org/b, web"
                        + " | URI:spiffe://example.org/a, URI:spiffe://example.org/b, DNS:web",
                "spiffe://example.org,web, | URI:spiffe://example.org, DNS:web"
            })
    @Tag("heavy")
    void csr_alternativeNames_areTheOnesTyped(String names, String expected) throws Exception {
        assertShows(csr("--subject", "CN=x", "--san", names), expected);
    }

    @Test
    @Tag("heavy")
    void csr_hostAfterACommaInAUri_isANameOfItsOwnAndSaysSo() throws Exception {
        Cli.Result result = csr("--subject", "CN=x", "--san", "spiffe://example.org/a,b.example");

        assertShows(result, "URI:spiffe://example.org/a, DNS:b.example");
        assertTrue(result.errors().contains("'b.example'") && result.errors().contains("\\,"), result.errors());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "CN=x,C=USA | two letters",
                "/jurisdictionC=Germany/CN=x | two letters",
                "CN=x,EMAILADDRESS=jürgen@example.org | ASCII",
                "CN=x,DC=grün | ASCII",
                "/colour=green/CN=x | 'colour'"
            })
    void csr_subjectThatCannotBeEncoded_isRefusedWithTheCause(String subject, String words) {
        assertRefusedUnsigned(words, "--subject", subject);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "/businessCategory=Private Organization/CN=x | CN=x,businessCategory=Private Organization",
                "/jurisdictionC=DE/organizationIdentifier=N-1/commonName=Grün"
                        + " | CN=Grün,organizationIdentifier=N-1,jurisdictionC=DE",
                "/C=/O=/CN=x | CN=x",
                "commonName=x, countryName=DE | CN=x,C=DE",
                "/O=C++ Ltd/CN=a+UID=b | UID=b+CN=a,O=C\\+\\+ Ltd"
            })
    @Tag("heavy")
    void csr_subjectWithOpenSslsNames_isAccepted(String subject, String expected) throws Exception {
        assertShows(csr("--subject", subject), "Subject: " + expected);
    }

    @Test
    @Tag("heavy")
    void csr_umlautInTheCLocale_isRightOrRefused() throws Exception {
        cli.write("csr.sh", "exec \"$@\" csr release --subject 'CN=x,O=Grün'");
        Map<String, String> environment = new HashMap<>(cli.environment());
        environment.put("LC_ALL", "C");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classes = System.getProperty("java.class.path");

        Programs.Result result =
                Programs.run(folder, environment, List.of("sh", "csr.sh", java, "-cp", classes, Main.class.getName()));

        if (result.status() == 0) {
            assertShows(
                    new Cli.Result(0, result.output().getBytes(StandardCharsets.UTF_8), ""), "Subject: CN=x,O=Grün");
        } else {
            result.failedWith("UTF-8 locale");
        }
    }

    @Test
    @Tag("heavy")
    void csr_usages_areRequested() throws Exception {
        assertShows(
                csr("--subject", "CN=x", "--usage", "digitalSignature,clientauth", "--usage", "1.3.6.1.5.5.7.3.1"),
                "X509v3 Key Usage: critical",
                "Digital Signature",
                "X509v3 Extended Key Usage:",
                "TLS Web Client Authentication, TLS Web Server Authentication");
        assertShows(
                csr("--subject", "CN=x", "--usage", "keyCertSign,cRLSign,timeStamping"),
                "Certificate Sign, CRL Sign",
                "CA:TRUE",
                "X509v3 Extended Key Usage: critical");
        assertRefusedUnsigned("only signs", "--subject", "CN=x", "--usage", "keyEncipherment");
        assertRefusedUnsigned("clientAuth", "--subject", "CN=x", "--usage", "client");
    }

    @Test
    @Tag("heavy")
    void cert_expiredCertificate_isStoredWithAWarning() throws Exception {
        cli.write("own.pem", csr("--subject", "CN=x").ok());
        Programs.run(folder, "openssl req -x509 -newkey ed25519 -nodes -subj /CN=ca -keyout ca.key -out ca.pem")
                .succeeded();
        Programs.run(folder, "openssl x509 -req -in own.pem -CA ca.pem -CAkey ca.key -days -1 -out old.pem")
                .succeeded();

        Cli.Result result = cli.run("cert release ./old.pem");

        result.ok();
        assertTrue(result.errors().contains("refuse this chain today: the certificate for 'CN=x'"), result.errors());
    }

    private void assertShows(Cli.Result request, String... lines) throws Exception {
        cli.write("request.pem", request.ok() + "\n");
        String report = Programs.run(
                        folder, "openssl req -verify -noout -text -nameopt RFC2253,-esc_msb -in request.pem")
                .succeeded()
                .replaceAll("othername: ?UPN::?", "othername:UPN:");
        assertTrue(report.contains("verify OK"), report);
        assertTrue(report.lines().map(String::strip).toList().containsAll(List.of(lines)), report);
    }

    private void assertRefusedUnsigned(String words, String... options) {
        long before = rig.admin().key(Rig.CLIENT, "release").signatures();

        csr(options).failed(2, words);

        assertEquals(before, rig.admin().key(Rig.CLIENT, "release").signatures());
    }

    private Cli.Result csr(String... options) {
        String[] arguments =
                Stream.concat(Stream.of("csr", "release"), Stream.of(options)).toArray(String[]::new);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int status = Main.run(arguments, InputStream.nullInputStream(), out, err, cli.environment());
        return new Cli.Result(status, out.toByteArray(), err.toString(StandardCharsets.UTF_8));
    }
}
