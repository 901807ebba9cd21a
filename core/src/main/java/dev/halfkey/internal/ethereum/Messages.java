package dev.halfkey.internal.ethereum;

import dev.halfkey.shaded.protobuf.ByteString;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The messages of {@code personal_sign}, which are hashed behind a fixed prefix and their length in decimal. */
public final class Messages {
    static final String KIND = "message";

    private static final String PREFIX = "\031Ethereum Signed Message:\n";

    private Messages() {}

    /** Puts a message behind its prefix. */
    public static Decoded encode(byte[] message) {
        Values.checkSize(KIND, message.length);
        ByteString content = ByteString.copyFrom(message);
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("kind", KIND);
        fields.put("data", Values.hex(message));
        if (content.isValidUtf8()) {
            fields.put("text", content.toStringUtf8());
        }
        return Decoded.of(header(message.length).concat(content).toByteArray(), fields);
    }

    /** Returns the bytes that are hashed before a message. */
    public static ByteString header(int length) {
        return ByteString.copyFromUtf8(PREFIX + length);
    }

    /**
     * Returns the message in some bytes that begin with a header. A message may itself begin with digits, but a longer
     * message never has a shorter header, so only one length can fit the total.
     */
    static Optional<byte[]> find(ByteString encoded) {
        int rest = encoded.size() - PREFIX.length();
        for (int digits = 1; digits <= Math.min(rest, String.valueOf(rest).length()); digits++) {
            ByteString header = header(rest - digits);
            if (header.size() == PREFIX.length() + digits && encoded.startsWith(header)) {
                return Optional.of(encoded.substring(header.size()).toByteArray());
            }
        }
        return Optional.empty();
    }
}
