package dev.halfkey.fuzz;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.internal.codec.Wire;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.internal.net.PlainPeer;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.file.Path;

/** Raw bytes from a peer that has not enrolled. The input is a size for each read, and then the stream. */
final class StrangerTarget extends ServerTarget {
    StrangerTarget(Path folder) {
        super(folder);
    }

    @Override
    void talk(PlainPeer peer, Input input) throws InterruptedException {
        int piece = input.below(256);
        ByteString stream = input.rest();
        while (piece > 0 && stream.size() >= Wire.PREFIX_BYTES && !peer.isClosed()) {
            long length = Integer.toUnsignedLong(stream.asReadOnlyByteBuffer().getInt());
            if (length > Wire.MAX_ANONYMOUS_FRAME_BYTES) {
                peer.send(stream);
                assertTrue(answer(peer).hasError());
                return;
            }
            int end = Wire.PREFIX_BYTES + (int) length;
            if (end > stream.size()) {
                break;
            }
            for (int start = 0; start < end; start += piece) {
                peer.send(stream.substring(start, Math.min(end, start + piece)));
            }
            Response response = answer(peer);
            assertTrue(response.hasError() || response.hasHello(), "A stranger was served");
            stream = stream.substring(end);
        }
        // Whatever is left goes at once, in turn or not.
        peer.send(stream);
    }
}
