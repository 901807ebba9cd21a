package dev.halfkey.internal.relay;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.List;
import org.junit.jupiter.api.Test;

class EnvelopeTest {
    @Test
    void encode_longestPayload_isReadBack() throws Abort {
        List<Envelope> sent = envelope(65_535);

        assertEquals(sent, Envelope.decode(Envelope.encode(sent), 1));
    }

    @Test
    void encode_payloadWhoseLengthDoesNotFit_isRefused() {
        assertThrows(IllegalArgumentException.class, () -> Envelope.encode(envelope(65_536)));
    }

    private static List<Envelope> envelope(int length) {
        return List.of(new Envelope(
                ByteString.copyFrom(new byte[length]), ByteString.copyFrom(new byte[Envelope.SIGNATURE_BYTES])));
    }
}
