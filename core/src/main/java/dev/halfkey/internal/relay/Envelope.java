package dev.halfkey.internal.relay;

import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.proto.relay.EnvelopeList;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A signed message. The round, sender and recipient are not sent: they follow from its place in a list.
 *
 * <p>A payload's length takes two bytes, so that no server can make the client send another more than it accepts.
 */
record Envelope(ByteString payload, ByteString signature) {
    static final int SIGNATURE_BYTES = 64;

    Envelope {
        if (payload.size() > Character.MAX_VALUE) {
            throw new IllegalArgumentException("A relayed message has " + payload.size() + " bytes; 65,535 fit");
        }
    }

    static ByteString encode(List<Envelope> envelopes) {
        ByteBuffer bytes = ByteBuffer.allocate(envelopes.stream()
                .mapToInt(envelope -> Character.BYTES + envelope.payload.size() + SIGNATURE_BYTES)
                .sum());
        for (Envelope envelope : envelopes) {
            bytes.putChar((char) envelope.payload.size());
            envelope.payload.copyTo(bytes);
            envelope.signature.copyTo(bytes);
        }
        return EnvelopeList.newBuilder()
                .setEnvelopes(ByteString.copyFrom(bytes.array()))
                .build()
                .toByteString();
    }

    /** Reads exactly {@code count} envelopes. */
    static List<Envelope> decode(ByteString encoded, int count) throws Abort {
        ByteBuffer bytes =
                Decode.message(EnvelopeList.parser(), encoded).getEnvelopes().asReadOnlyByteBuffer();
        List<Envelope> envelopes = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            MessageCheck.LENGTH.require(bytes.remaining() >= Character.BYTES);
            int length = bytes.getChar();
            MessageCheck.LENGTH.require(bytes.remaining() >= length + SIGNATURE_BYTES);
            envelopes.add(
                    new Envelope(ByteString.copyFrom(bytes, length), ByteString.copyFrom(bytes, SIGNATURE_BYTES)));
        }
        MessageCheck.LENGTH.require(!bytes.hasRemaining());
        return envelopes;
    }
}
