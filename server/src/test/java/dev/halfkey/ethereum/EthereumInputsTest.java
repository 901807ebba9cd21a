package dev.halfkey.ethereum;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.EthereumInput;
import dev.halfkey.Hash;
import dev.halfkey.internal.algorithm.EcdsaAlgorithm;
import dev.halfkey.internal.algorithm.SigningInput;
import dev.halfkey.internal.ethereum.EthereumInputs;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Expect;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.web3j.crypto.Sign;

class EthereumInputsTest {
    private static final String PREFIX = "\031Ethereum Signed Message:\n";

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 8, 9, 10, 11, 98, 99, 100, 101, 999, 1000, 256 << 10})
    void of_messageThatBeginsWithDigits_isFoundWhole(int length) {
        byte[] message = "1".repeat(length).getBytes(UTF_8);
        SigningInput input = hashed(EthereumInput.message(message).encoded());

        assertArrayEquals(Sign.getEthereumMessageHash(message), input.value().toByteArray());
        assertEquals("1".repeat(length), fields(input).orElseThrow().get("text"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "3", "3ab", "3abcd", "03abc", "+3abc", "abc", "9abcdefghij"})
    void of_messageWithAWrongLength_isNotDecoded(String rest) {
        assertEquals(Optional.empty(), fields(hashed((PREFIX + rest).getBytes(UTF_8))));
    }

    @Test
    void message_notUtf8OrTooLong_hasNoTextOrIsRefused() {
        assertEquals(
                Map.of("kind", "message", "data", "0xc080"),
                EthereumInput.message(new byte[] {(byte) 0xc0, (byte) 0x80}).fields());
        Expect.error(ErrorCode.BAD_INPUT, () -> EthereumInput.message(new byte[(256 << 10) + 1]), "256 KiB");
    }

    @Test
    void of_transactionThatWouldNotBeSignedAsOne_isNotDecoded() {
        SigningInput input = hashed(Samples.tokenCall(""));

        assertTrue(fields(input).isPresent());
        assertEquals(Optional.empty(), EthereumInputs.of(Curve.P256, input));
        assertEquals(Optional.empty(), fields(new SigningInput(Hash.SHA256, input.value(), input.message())));
        assertEquals(Optional.empty(), fields(new SigningInput(Hash.KECCAK256, input.value(), null)));
    }

    @Test
    void of_typedData_needsTheJsonThatGivesItsHashes() {
        String json = Samples.oneMember("string", "\"\ufffd\"");
        SigningInput input = hashed(EthereumInput.typedData(json).encoded());
        ByteString notUtf8 = ByteString.copyFrom(json.replace('\ufffd', '\377'), ISO_8859_1);

        assertTrue(fields(input.withTypedData(ByteString.copyFromUtf8(json))).isPresent());
        assertEquals(Optional.empty(), fields(input));
        assertEquals(Optional.empty(), fields(input.withTypedData(ByteString.copyFromUtf8(Samples.MAIL))));
        assertEquals(Optional.empty(), fields(input.withTypedData(notUtf8)));
    }

    @Test
    void hash_keccak256_isFoundByItsNames() {
        assertSame(Hash.KECCAK256, Hash.forName("keccak256"));
        assertSame(Hash.KECCAK256, Hash.forName("KECCAK-256"));
    }

    private static SigningInput hashed(byte[] bytes) {
        return EcdsaAlgorithm.INSTANCE.prepareMessage(Curve.SECP256K1, Hash.KECCAK256, ByteString.copyFrom(bytes));
    }

    private static Optional<Map<String, Object>> fields(SigningInput input) {
        return EthereumInputs.of(Curve.SECP256K1, input).map(EthereumInput::fields);
    }
}
