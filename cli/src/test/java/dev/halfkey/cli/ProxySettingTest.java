package dev.halfkey.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.halfkey.cli.testing.Cli;
import dev.halfkey.internal.codec.Address;
import dev.halfkey.internal.codec.Invitation;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.shaded.protobuf.ByteString;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxySettingTest {
    private static final ByteString ZEROS = ByteString.copyFrom(new byte[32]);
    private static final String ENROLL =
            "enroll " + new Invitation(Address.parse("127.0.0.1:7443"), new Pin(ZEROS), ZEROS).encode();

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "'', http://me:p%40ss+w:rd@PROXY/, me:p@ss+w:rd",
        "--proxy PROXY, me:hunter2@PROXY, me:hunter2",
        "--proxy http://PROXY, me:hunter2@127.0.0.1:1, ''",
        "'', PROXY, ''"
    })
    void enroll_withAProxy_asksItForATunnelWithOnlyItsOwnCredentials(String option, String variable, String credentials)
            throws Exception {
        try (ServerSocket proxy = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            FutureTask<List<String>> head = new FutureTask<>(() -> {
                try (Socket client = proxy.accept()) {
                    List<String> lines = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8))
                            .lines()
                            .takeWhile(line -> !line.isEmpty())
                            .toList();
                    client.getOutputStream().write("HTTP/1.1 403 Forbidden\r\n\r\n".getBytes(UTF_8));
                    return lines;
                }
            });
            new Thread(head).start();
            String address = "127.0.0.1:" + proxy.getLocalPort();

            Cli.fresh(folder)
                    .with("HALFKEY_PROXY", variable.replace("PROXY", address))
                    .run(ENROLL + " " + option.replace("PROXY", address))
                    .failed(3, "proxy", "403");

            assertEquals("CONNECT 127.0.0.1:7443 HTTP/1.1", head.get().get(0));
            String header =
                    "Proxy-Authorization: Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));
            assertEquals(
                    credentials.isEmpty() ? List.of() : List.of(header),
                    head.get().subList(2, head.get().size()));
        }
    }

    @Test
    void badSetting_isRefusedWithoutRepeatingThePassword() {
        Cli cli = Cli.fresh(folder);
        refused(cli.run(ENROLL + " --proxy me:hunter2@127.0.0.1:1"), "takes no credentials");
        refused(cli.with("HALFKEY_PROXY", "https://me:hunter2@127.0.0.1:1").run(ENROLL), "HTTP proxy");
        refused(cli.with("HALFKEY_PROXY", "me:hunter2").run(ENROLL), "HOST:PORT");
        refused(cli.with("HALFKEY_PROXY", "me:hunter2%@127.0.0.1:1").run(ENROLL), "%25");
    }

    private static void refused(Cli.Result result, String words) {
        result.failed(2, words);
        assertFalse(result.errors().contains("hunter2"), result.errors());
    }
}
