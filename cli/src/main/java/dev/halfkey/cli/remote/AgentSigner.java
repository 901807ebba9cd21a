package dev.halfkey.cli.remote;

import dev.halfkey.Curve;
import dev.halfkey.SignatureValue;
import dev.halfkey.SigningException;
import dev.halfkey.Traffic;
import dev.halfkey.cli.agent.BatchResult;
import dev.halfkey.client.VerifyingKey;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A key in an agent. The agent's client has verified each signature. */
final class AgentSigner implements Signer {
    private final AgentClient agent;
    private final String name;
    private final String path;
    private final String algorithm;
    private final Curve curve;
    private final boolean sendsMessages;
    private final String publicKey;

    AgentSigner(AgentClient agent, DataInputStream key) throws IOException {
        this.agent = agent;
        this.name = key.readUTF();
        this.path = key.readUTF();
        this.algorithm = key.readUTF();
        this.curve = Curve.forName(key.readUTF());
        this.sendsMessages = key.readBoolean();
        this.publicKey = key.readUTF();
    }

    @Override
    public String algorithm() {
        return algorithm;
    }

    @Override
    public Curve curve() {
        return curve;
    }

    @Override
    public VerifyingKey verifyingKey() {
        VerifyingKey key = VerifyingKey.read(publicKey.getBytes(StandardCharsets.US_ASCII), curve);
        return algorithm.equals("BIP-340") ? key.bip340() : key;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean sendsMessages() {
        return sendsMessages;
    }

    @Override
    public SignatureValue sign(Payload payload) {
        return ask(payload, null);
    }

    @Override
    public SignatureValue signWhenApproved(Payload payload, Consumer<SigningException> onPending) {
        return ask(payload, onPending);
    }

    @Override
    public List<BatchResult> signAll(List<Payload> payloads) {
        try {
            Frames.Writer request = start(Frames.SIGN_ALL);
            for (Payload payload : payloads) {
                Frames.Writer item = new Frames.Writer(Frames.SIGN);
                payload.writeTo(item);
                request.write(item.finish());
            }
            // Each part of a batch has a timeout of its own, and a part may be one input.
            DataInputStream answer = agent.ask(request, Frames.RESULTS, null, payloads.size());
            List<BatchResult> results = new ArrayList<>();
            while (results.size() < payloads.size()) {
                DataInputStream item = Frames.inner(answer);
                if (item.read() == Frames.SIGNATURE) {
                    SignatureValue signature = readSignature(item);
                    results.add(() -> signature);
                } else {
                    results.add(BatchResult.failed(Frames.readFailure(item)));
                }
            }
            return results;
        } catch (IOException e) {
            throw agent.lost(e);
        }
    }

    private SignatureValue ask(Payload payload, @Nullable Consumer<SigningException> onPending) {
        try {
            Frames.Writer request = start(Frames.SIGN);
            request.writeBoolean(onPending != null);
            payload.writeTo(request);
            return readSignature(agent.ask(request, Frames.SIGNATURE, onPending));
        } catch (IOException e) {
            throw agent.lost(e);
        }
    }

    private Frames.Writer start(int type) throws IOException {
        Frames.Writer request = new Frames.Writer(type);
        request.writeUTF(name);
        request.writeUTF(path);
        request.writeUTF(publicKey);
        return request;
    }

    private SignatureValue readSignature(DataInputStream answer) throws IOException {
        int recoveryId = answer.readUnsignedByte();
        Traffic traffic = Traffic.of(answer.readLong(), answer.readLong(), answer.readLong());
        return SignatureValue.forAlgorithm(algorithm, answer.readAllBytes(), recoveryId, traffic);
    }
}
