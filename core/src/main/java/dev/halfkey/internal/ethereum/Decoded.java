package dev.halfkey.internal.ethereum;

import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Collections;
import java.util.Map;

/**
 * An input that has been decoded.
 *
 * @param encoded the bytes whose Keccak-256 is signed
 * @param fields as in {@link dev.halfkey.EthereumInput#fields}
 */
public record Decoded(ByteString encoded, Map<String, Object> fields) {
    static Decoded of(byte[] encoded, Map<String, Object> fields) {
        return new Decoded(ByteString.copyFrom(encoded), Collections.unmodifiableMap(fields));
    }
}
