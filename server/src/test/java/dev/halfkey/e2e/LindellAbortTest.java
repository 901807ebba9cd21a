package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.Scheme;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningKey;
import dev.halfkey.proto.lindell.SignCiphertext;
import dev.halfkey.proto.wire.Next;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The abort rule (CVE-2023-33242) over real connections. One key goes through it all, as each takes seconds. */
class LindellAbortTest {
    @TempDir
    Path folder;

    @Test
    void onlyAWrongSignatureLocks_andOnlyUnlockWithRefreshMends() throws Exception {
        try (Rig rig = new Rig(folder)) {
            SigningKey key = rig.client().createKey("k", KeySpec.of(Scheme.LINDELL, Curve.P256));
            try (Interceptor wire = Interceptor.of(rig)) {
                wire.set((request, server) ->
                        server.send(alter(request, c -> ByteString.copyFrom(new byte[c.size()]))));
                Expect.error(ErrorCode.ABORTED, () -> key.sign(MESSAGE));
                wire.set((request, server) -> server.send(alter(request, c -> c.substring(1))));
                Expect.error(ErrorCode.ABORTED, () -> key.sign(MESSAGE));
                wire.set((request, server) -> {
                    if (request.hasNext()) {
                        throw new IOException("dropped");
                    }
                    return server.send(request);
                });
                Expect.error(ErrorCode.UNAVAILABLE, () -> key.sign(MESSAGE));
                wire.set(Interceptor.Rule.HONEST);
                assertSigns(key);

                Stampede.assertNothingFollowsTheBadOne(
                        rig, wire, Request::hasNext, request -> alter(request, c -> Expect.flip(c, -1)));

                wire.set(Interceptor.Rule.HONEST);
                rig.restartServer();
                Expect.error(ErrorCode.LOCKED, () -> key.sign(MESSAGE));
                Expect.error(ErrorCode.LOCKED, () -> key.derive("m/1").sign(MESSAGE));
                rig.admin().unlock(Rig.CLIENT, "k");
                assertThrows(SigningException.class, () -> key.sign(MESSAGE));
                rig.client().refresh("k");
                assertSigns(key);
            }
        }
    }

    private static Request alter(Request request, UnaryOperator<ByteString> change) throws IOException {
        if (!request.hasNext()) {
            return request;
        }
        ByteString ciphertext =
                SignCiphertext.parseFrom(request.getNext().getPayload()).getCiphertext();
        SignCiphertext altered = SignCiphertext.newBuilder()
                .setCiphertext(change.apply(ciphertext))
                .build();
        return Request.newBuilder()
                .setNext(Next.newBuilder().setPayload(altered.toByteString()))
                .build();
    }
}
