package example;

import dev.halfkey.server.SigningServer;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;

/** Signs with a server of its own, and prints that server's health and metrics. It takes an optional JDBC URL. */
public final class Embedded {
    private Embedded() {}

    public static void main(String[] args) throws Exception {
        SigningServer.Builder builder =
                SigningServer.builder(Path.of("server")).listen("127.0.0.1:0").metrics("127.0.0.1:0");
        if (args.length > 0) {
            builder.database(args[0]);
        }
        try (SigningServer server = builder.start()) {
            Client.signWithNewKeys(server.admin().invite("app"));
            for (String page : new String[] {"/health", "/metrics"}) {
                URI address = URI.create("http://" + server.metricsAddress().orElseThrow() + page);
                try (InputStream body =
                        address.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
                    body.transferTo(System.out);
                }
            }
        }
    }
}
