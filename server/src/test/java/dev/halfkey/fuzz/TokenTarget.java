package dev.halfkey.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.internal.codec.Invitation;
import dev.halfkey.proto.wire.Token;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Base64;

/** Tokens, edited beneath their checksum and then as text. They are only parsed: no address is dialled. */
final class TokenTarget implements Target {
    private static final ByteString GENUINE = Token.newBuilder()
            .setAddress("127.0.0.1:7443")
            .setPin(ByteString.copyFrom(new byte[32]))
            .setSecret(ByteString.copyFrom(new byte[32]))
            .build()
            .toByteString();

    @Override
    public void run(Input input) throws Exception {
        boolean intact = input.isEmpty();
        byte[] body = Fixtures.withChecksum(input.edit(GENUINE), 4).toByteArray();
        String text = "hk1_" + Base64.getUrlEncoder().withoutPadding().encodeToString(body);
        String edited = input.edit(ByteString.copyFromUtf8(text)).toStringUtf8();
        if (Fixtures.accepted(() -> Invitation.parse(edited)) || intact) {
            Invitation invitation = Invitation.parse(edited);
            assertEquals(invitation, Invitation.parse(invitation.encode()));
        }
    }
}
