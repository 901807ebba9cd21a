package dev.halfkey.internal.codec;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Expect;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodecTest {
    private static final ByteString BYTES = ByteString.copyFromUtf8("0123456789abcdef0123456789abcdef");

    private final Invitation invitation = new Invitation(Address.parse("[::1]:7443"), new Pin(BYTES), BYTES);
    private final String token = invitation.encode();

    @Test
    void token_asPeopleSaveIt_readsTheSame() {
        String wrapped = token.substring(0, 40) + "\r\n" + token.substring(40);

        for (String saved : List.of(token, token + "\n", "\ufeff" + token, " '" + wrapped + "' ")) {
            assertEquals(invitation, Invitation.parse(saved));
        }
        assertFalse(invitation.toString().contains("0123"));
    }

    @Test
    void token_cutAnywhere_refusedWithoutQuotingIt() {
        for (int length = 0; length < token.length(); length++) {
            String cut = token.substring(0, length);
            SigningException e = Expect.error(ErrorCode.BAD_INPUT, () -> Invitation.parse(cut), "token");
            assertFalse(e.getMessage().contains(token.substring(4, 12)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "../x", "a/b", "a\\b", ".hidden", "-flag", "a b", "a\n", "a\0"})
    void name_unsafe_refusedOnOneLine(String name) {
        SigningException e = Expect.error(ErrorCode.BAD_INPUT, () -> Wire.checkName("key", name), "key name");

        assertEquals(1, e.getMessage().lines().count());
    }

    @Test
    void limits_holdAtTheirEdges() {
        assertEquals(128, Wire.checkName("key", "k".repeat(128)).length());
        Expect.error(ErrorCode.BAD_INPUT, () -> Wire.checkName("key", "k".repeat(129)), "limit of 128");
        assertDoesNotThrow(() -> Wire.checkMessageSize(4 << 20));
        Expect.error(ErrorCode.BAD_INPUT, () -> Wire.checkMessageSize((4 << 20) + 1), "4 MiB");
        assertEquals(255, KeyPath.parse("m" + "/1".repeat(255)).indices().size());
        Expect.error(ErrorCode.BAD_INPUT, () -> KeyPath.parse("m" + "/1".repeat(256)), "limit of 255");
        Expect.error(ErrorCode.BAD_INPUT, () -> KeyPath.decode(ByteString.copyFrom(new byte[1024])), "limit of 255");
    }

    @ParameterizedTest
    @ValueSource(strings = {"m/0'", "m/44h/0", "m/2147483648"})
    void path_hardened_refusedWithTheReason(String path) {
        Expect.error(ErrorCode.BAD_INPUT, () -> KeyPath.parse(path), "whole private key");
    }

    @Test
    void path_roundTripsAndRefusesWhatIsMalformed() {
        KeyPath path = KeyPath.parse("m/0/2147483647");

        assertEquals("m/0/2147483647", KeyPath.decode(path.encode()).toString());
        Expect.error(ErrorCode.BAD_INPUT, () -> KeyPath.decode(ByteString.copyFrom(new byte[] {-128, 0, 0, 0})));
        for (String bad : List.of("", "m/", "m//1", "m/-1", "m/x")) {
            Expect.error(ErrorCode.BAD_INPUT, () -> KeyPath.parse(bad), "m/0/7");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", ":1", "a:65536", "a b:1", "::1:1"})
    void address_malformed_refused(String address) {
        Expect.error(ErrorCode.BAD_INPUT, () -> Address.parse(address), "HOST:PORT");
    }

    @ParameterizedTest
    @ValueSource(strings = {"P-256", "p256", "prime256v1", "secp256r1", "nistp256"})
    void curve_usualNames_agree(String name) {
        assertSame(Curve.P256, Curve.forName(name));
    }
}
