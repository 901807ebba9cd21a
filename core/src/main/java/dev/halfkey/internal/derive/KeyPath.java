package dev.halfkey.internal.derive;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The indices that lead from a root key to a child. All are non-hardened. */
public record KeyPath(List<Integer> indices) {
    /** The deepest path, as in BIP-32. */
    public static final int MAX_DEPTH = 255;

    /** The root key itself. */
    public static final KeyPath ROOT = new KeyPath(List.of());

    /** Refuses a path that is too deep or hardened. */
    public KeyPath {
        checkDepth(indices.size());
        indices = List.copyOf(indices);
        if (indices.stream().anyMatch(index -> index < 0)) {
            throw hardened();
        }
    }

    /** Parses text such as {@code m/0/7}. The leading {@code m} is optional. */
    public static KeyPath parse(String text) {
        List<Integer> indices = new ArrayList<>();
        String[] steps = text.strip().split("/", -1);
        for (int i = steps[0].equalsIgnoreCase("m") ? 1 : 0; i < steps.length; i++) {
            if (steps[i].matches("[0-9]+['\u2019hH]")) {
                throw hardened();
            }
            if (!steps[i].matches("[0-9]{1,18}")) {
                throw new SigningException(
                        ErrorCode.BAD_INPUT, "'" + text + "' is not a derivation path. Write it like m/0/7.");
            }
            long index = Long.parseLong(steps[i]);
            if (index > Integer.MAX_VALUE) {
                throw hardened();
            }
            indices.add((int) index);
        }
        return new KeyPath(indices);
    }

    /** Reads what {@link #encode} wrote. */
    public static KeyPath decode(ByteString bytes) {
        if (bytes.size() % Integer.BYTES != 0) {
            throw new SigningException(ErrorCode.BAD_INPUT, "A derivation path has four bytes for each index.");
        }
        checkDepth(bytes.size() / Integer.BYTES);
        List<Integer> indices = new ArrayList<>();
        for (ByteBuffer buffer = bytes.asReadOnlyByteBuffer(); buffer.hasRemaining(); ) {
            indices.add(buffer.getInt());
        }
        return new KeyPath(indices);
    }

    /** Returns four big-endian bytes for each index. */
    public ByteString encode() {
        ByteBuffer buffer = ByteBuffer.allocate(indices.size() * Integer.BYTES);
        indices.forEach(buffer::putInt);
        return ByteString.copyFrom(buffer.array());
    }

    /** Returns this path followed by another. */
    public KeyPath then(KeyPath rest) {
        List<Integer> all = new ArrayList<>(indices);
        all.addAll(rest.indices);
        return new KeyPath(all);
    }

    /** Tells whether the path is empty. */
    public boolean isRoot() {
        return indices.isEmpty();
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder("m");
        indices.forEach(index -> text.append('/').append(index));
        return text.toString();
    }

    private static void checkDepth(int depth) {
        if (depth > MAX_DEPTH) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The path has " + depth + " steps, over the derivation depth limit of " + MAX_DEPTH + ".");
        }
    }

    private static SigningException hardened() {
        return new SigningException(
                ErrorCode.BAD_INPUT,
                "Hardened derivation needs the whole private key, which no party has. Use indices below 2^31, as in"
                        + " m/0/7.");
    }
}
