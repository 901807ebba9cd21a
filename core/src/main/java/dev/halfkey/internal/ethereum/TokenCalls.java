package dev.halfkey.internal.ethereum;

import static dev.halfkey.internal.ethereum.Values.ADDRESS_BYTES;
import static dev.halfkey.internal.ethereum.Values.WORD_BYTES;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Decodes the calls of ERC-20 that move tokens or let others move them.
 *
 * <p>Many tokens accept short, long or dirty arguments. If such a call passed for some other kind of call, it would
 * escape every rule about tokens. So it makes the whole transaction undecodable.
 */
final class TokenCalls {
    /** A method whose arguments are some addresses and then an amount. */
    private record Method(String name, List<String> addresses) {}

    private static final int SELECTOR_BYTES = 4;

    private static final Map<String, Method> METHODS = Map.of(
            "0xa9059cbb", new Method("transfer", List.of("to")),
            "0x095ea7b3", new Method("approve", List.of("to")),
            "0x23b872dd", new Method("transferFrom", List.of("from", "to")));

    private TokenCalls() {}

    /** Returns the call's fields, or nothing if the data selects another method. */
    static Optional<Map<String, Object>> decode(byte[] data) {
        Method method = METHODS.get(Values.hex(Arrays.copyOf(data, SELECTOR_BYTES)));
        if (method == null) {
            return Optional.empty();
        }
        int length = SELECTOR_BYTES + (method.addresses().size() + 1) * WORD_BYTES;
        if (data.length != length) {
            throw malformed(method, "has " + data.length + " bytes instead of " + length);
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("method", method.name());
        int end = SELECTOR_BYTES;
        for (String name : method.addresses()) {
            if (new BigInteger(1, data, end, WORD_BYTES - ADDRESS_BYTES).signum() != 0) {
                throw malformed(method, "has an address that is not padded with zeros");
            }
            end += WORD_BYTES;
            fields.put(name, Values.hex(Arrays.copyOfRange(data, end - ADDRESS_BYTES, end)));
        }
        fields.put("amount", new BigInteger(1, data, end, WORD_BYTES));
        return Optional.of(Collections.unmodifiableMap(fields));
    }

    private static SigningException malformed(Method method, String fault) {
        return new SigningException(
                ErrorCode.BAD_INPUT,
                "The transaction cannot be decoded: its ERC-20 " + method.name() + " call " + fault
                        + ". Encode the call with its standard arguments and nothing else.");
    }
}
