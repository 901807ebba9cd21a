package dev.halfkey.internal.ethereum;

import static dev.halfkey.internal.ethereum.TypedJson.malformed;
import static dev.halfkey.internal.ethereum.Values.ADDRESS_BYTES;
import static dev.halfkey.internal.ethereum.Values.WORD_BYTES;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.bouncycastle.util.BigIntegers;
import org.jspecify.annotations.Nullable;

/** Encodes the atomic and dynamic types of EIP-712. A value that does not fit its type is never cut or padded. */
final class Primitives {
    /** A value in the one form in which it is shown, and the 32 bytes that stand for it in a hash. */
    static final class Encoded {
        final Object value;
        final byte[] word;

        Encoded(Object value, byte[] word) {
            this.value = value;
            this.word = word;
        }
    }

    private interface Encoder {
        Encoded encode(@Nullable Object json, String place);
    }

    private static final Pattern DECIMAL = Pattern.compile("-?[0-9]{1,100}");
    private static final Pattern HEX_NUMBER = Pattern.compile("0x[0-9a-fA-F]{1,100}");
    private static final Pattern HEX_BYTES = Pattern.compile("0x[0-9a-fA-F]*");
    private static final BigInteger WORD_MODULUS = BigInteger.ONE.shiftLeft(WORD_BYTES * Byte.SIZE);
    private static final Map<String, Encoder> ENCODERS = encoders();

    private Primitives() {}

    static boolean isPrimitive(String type) {
        return ENCODERS.containsKey(type);
    }

    static Encoded encode(String type, @Nullable Object json, String place) {
        return Objects.requireNonNull(ENCODERS.get(type)).encode(json, place);
    }

    private static Map<String, Encoder> encoders() {
        Map<String, Encoder> encoders = new HashMap<>();
        encoders.put("bool", Primitives::bool);
        encoders.put("address", Primitives::address);
        encoders.put("string", Primitives::string);
        encoders.put("bytes", Primitives::dynamicBytes);
        for (int size = 1; size <= WORD_BYTES; size++) {
            int length = size;
            int bits = size * Byte.SIZE;
            encoders.put("bytes" + length, (json, place) -> fixedBytes(length, json, place));
            encoders.put("uint" + bits, (json, place) -> integer(false, bits, json, place));
            encoders.put("int" + bits, (json, place) -> integer(true, bits, json, place));
        }
        return Map.copyOf(encoders);
    }

    private static Encoded bool(@Nullable Object json, String place) {
        if (json instanceof Boolean value) {
            return new Encoded(value, word(value ? BigInteger.ONE : BigInteger.ZERO));
        }
        throw malformed(place + " is neither true nor false");
    }

    private static Encoded address(@Nullable Object json, String place) {
        byte[] address = bytes(ADDRESS_BYTES, json, place);
        return new Encoded(Values.hex(address), word(new BigInteger(1, address)));
    }

    private static Encoded string(@Nullable Object json, String place) {
        String text = TypedJson.string(json, place);
        // Half of a surrogate pair would be hashed as a question mark.
        if (!StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
            throw malformed(place + " is not valid Unicode");
        }
        return new Encoded(text, Keccak.of(text.getBytes(StandardCharsets.UTF_8)));
    }

    private static Encoded dynamicBytes(@Nullable Object json, String place) {
        byte[] bytes = bytes(json, place);
        return new Encoded(Values.hex(bytes), Keccak.of(bytes));
    }

    private static Encoded fixedBytes(int length, @Nullable Object json, String place) {
        byte[] bytes = bytes(length, json, place);
        return new Encoded(Values.hex(bytes), Arrays.copyOf(bytes, WORD_BYTES));
    }

    private static Encoded integer(boolean signed, int bits, @Nullable Object json, String place) {
        BigInteger value = integer(json, place);
        if (signed ? value.bitLength() >= bits : (value.signum() < 0 || value.bitLength() > bits)) {
            throw malformed(place + " is outside the range of " + (signed ? "int" : "uint") + bits);
        }
        return new Encoded(value, word(value));
    }

    /** A number with a fraction or an exponent may have been rounded already, so it is refused. */
    private static BigInteger integer(@Nullable Object json, String place) {
        if (json instanceof Integer
                || json instanceof Long
                || json instanceof BigInteger
                || (json instanceof String text && DECIMAL.matcher(text).matches())) {
            return new BigInteger(json.toString());
        }
        if (json instanceof String text && HEX_NUMBER.matcher(text).matches()) {
            return new BigInteger(text.substring(2), 16);
        }
        throw malformed(place + " is not a whole number, written out in decimal or as 0x and hexadecimal");
    }

    private static byte[] bytes(int length, @Nullable Object json, String place) {
        byte[] bytes = bytes(json, place);
        if (bytes.length != length) {
            throw malformed(place + " has " + bytes.length + " bytes instead of " + length);
        }
        return bytes;
    }

    private static byte[] bytes(@Nullable Object json, String place) {
        String text = TypedJson.string(json, place);
        if (text.length() % 2 != 0 || !HEX_BYTES.matcher(text).matches()) {
            throw malformed(place + " is not 0x and pairs of hexadecimal digits");
        }
        return HexFormat.of().parseHex(text, 2, text.length());
    }

    private static byte[] word(BigInteger value) {
        return BigIntegers.asUnsignedByteArray(WORD_BYTES, value.mod(WORD_MODULUS));
    }
}
