package example;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import io.grpc.Channel;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.math.BigInteger;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.pkcs.PKCS10CertificationRequest;
import org.hyperledger.fabric.client.Contract;
import org.hyperledger.fabric.client.Gateway;
import org.hyperledger.fabric.client.GatewayException;
import org.hyperledger.fabric.client.Hash;
import org.hyperledger.fabric.client.identity.X509Identity;

/**
 * Transacts through the Fabric Gateway client as docs/fabric.md says, and prints what a stand-in gateway accepted. The
 * argument is ecdsa, or ed25519 for a 2-of-3 key whose other servers' tokens are in the files "east" and "west".
 */
public final class Fabric {
    private static final String LOOPBACK = "127.0.0.1";

    private Fabric() {}

    public static void main(String[] args) throws Exception {
        boolean ecdsa = args[0].equals("ecdsa");
        KeyPair authority = KeyPairGenerator.getInstance("EC").generateKeyPair();
        FabricPeer peer = new FabricPeer(authority.getPublic());
        Server server = NettyServerBuilder.forAddress(new InetSocketAddress(LOOPBACK, 0))
                .addService(peer)
                .build()
                .start();
        ManagedChannel channel = Grpc.newChannelBuilderForAddress(
                        LOOPBACK, server.getPort(), InsecureChannelCredentials.create())
                .proxyDetector(address -> null)
                .build();
        try (SigningClient client = Client.enroll(Client.token())) {
            SigningKey key = client.createKey("fabric", ecdsa ? KeySpec.of(Curve.P256) : twoOfThree(client));
            certify(key, authority);
            Gateway.Builder builder = ecdsa ? ecdsa(key, channel) : ed25519(key, channel);
            transact(builder);
            System.out.println(peer.accepted);
            try {
                transact(builder.hash(Hash.SHA3_256));
            } catch (GatewayException e) {
                System.out.println(e.getStatus().getDescription());
            }
        } finally {
            channel.shutdownNow();
            server.shutdownNow();
        }
    }

    private static Gateway.Builder ecdsa(SigningKey key, Channel channel) {
        // snippet: ecdsa
        Gateway.Builder gateway = Gateway.newInstance()
                .identity(new X509Identity("Org1MSP", key.certificates().get(0)))
                .hash(Hash.SHA256)
                .signer(digest -> key.signDigest(digest).encoded())
                .connection(channel);
        // end snippet
        return gateway;
    }

    private static Gateway.Builder ed25519(SigningKey key, Channel channel) {
        // snippet: ed25519
        Gateway.Builder gateway = Gateway.newInstance()
                .identity(new X509Identity("Org1MSP", key.certificates().get(0)))
                .hash(Hash.NONE)
                .signer(message -> key.sign(message).encoded())
                .connection(channel);
        // end snippet
        return gateway;
    }

    private static void transact(Gateway.Builder builder) throws Exception {
        try (Gateway gateway = builder.connect()) {
            Contract contract = gateway.getNetwork("channel").getContract("assets");
            contract.evaluateTransaction("list");
            contract.submitTransaction("transfer", "asset7", "Carol");
        }
    }

    private static KeySpec twoOfThree(SigningClient client) throws Exception {
        for (String name : List.of("east", "west")) {
            client.enroll(Files.readString(Path.of(name)), name);
        }
        return KeySpec.of(Curve.ED25519).withParties(List.of("default", "east", "west"), 2);
    }

    /** Answers the key's certificate request, in place of Fabric CA. */
    private static void certify(SigningKey key, KeyPair authority) throws Exception {
        PKCS10CertificationRequest request =
                new PKCS10CertificationRequest(key.certificateRequest(new X500Principal("CN=user1"), List.of()));
        Instant now = Instant.now();
        key.storeCertificates(new X509v3CertificateBuilder(
                        new X500Name("CN=Org1 CA"),
                        BigInteger.ONE,
                        Date.from(now.minusSeconds(3600)),
                        Date.from(now.plusSeconds(3600)),
                        request.getSubject(),
                        request.getSubjectPublicKeyInfo())
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(authority.getPrivate()))
                .getEncoded());
    }
}
