package example;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.stub.StreamObserver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import org.hyperledger.fabric.client.Gateway;
import org.hyperledger.fabric.client.identity.X509Identity;
import org.hyperledger.fabric.protos.gateway.EvaluateRequest;
import org.hyperledger.fabric.protos.gateway.EvaluateResponse;
import org.hyperledger.fabric.protos.gateway.GatewayGrpc;
import org.hyperledger.fabric.protos.peer.SignedProposal;

/** Sends a proposal through the Fabric Gateway client, and leaves what a stand-in peer received. */
public final class Fabric extends GatewayGrpc.GatewayImplBase {
    private volatile SignedProposal received;

    @Override
    public void evaluate(EvaluateRequest request, StreamObserver<EvaluateResponse> answer) {
        received = request.getProposedTransaction();
        answer.onNext(EvaluateResponse.getDefaultInstance());
        answer.onCompleted();
    }

    public static void main(String[] args) throws Exception {
        Fabric peer = new Fabric();
        Server server =
                InProcessServerBuilder.forName("peer").addService(peer).build().start();
        ManagedChannel channel = InProcessChannelBuilder.forName("peer").build();
        try (SigningClient client = Client.enroll(Client.token())) {
            SigningKey key = client.createKey("ecdsa", KeySpec.of(Curve.P256));
            X509Certificate certificate = (X509Certificate) Client.keyStore().getCertificate("ecdsa");
            try (Gateway gateway = Gateway.newInstance()
                    .identity(new X509Identity("Org1MSP", certificate))
                    .signer(digest -> key.signDigest(digest).encoded())
                    .connection(channel)
                    .connect()) {
                gateway.getNetwork("channel").getContract("assets").evaluateTransaction("list");
            }
            Files.write(Path.of("ecdsa.pub"), certificate.getPublicKey().getEncoded());
            Files.write(Path.of("ecdsa.sig"), peer.received.getSignature().toByteArray());
            Files.write(Path.of("message"), peer.received.getProposalBytes().toByteArray());
        } finally {
            channel.shutdownNow();
            server.shutdownNow();
        }
    }
}
