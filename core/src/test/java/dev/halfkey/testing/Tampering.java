package dev.halfkey.testing;

import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.simulation.Network.Phase;
import dev.halfkey.internal.simulation.Network.Tap;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import dev.halfkey.shaded.protobuf.MessageLite;
import dev.halfkey.shaded.protobuf.Parser;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.function.Executable;

/** Alters one message of a run, and names the check that must catch it. */
public final class Tampering {
    private Tampering() {}

    /** Asserts that exactly this check fails. */
    public static Abort assertAborts(Check expected, Executable run) {
        return Expect.abort(expected, run);
    }

    /** Alters what the client sends in one round trip. */
    public static <M> Tap fromClient(Phase phase, int trip, Parser<M> parser, Function<M, MessageLite.Builder> change) {
        return alter(phase, trip, true, parser, change);
    }

    /** Alters what a server sends in one round trip. */
    public static <M> Tap fromServer(Phase phase, int trip, Parser<M> parser, Function<M, MessageLite.Builder> change) {
        return alter(phase, trip, false, parser, change);
    }

    /** Flips the lowest bit of the last byte. */
    public static ByteString flip(ByteString bytes) {
        return flip(bytes, bytes.size() - 1);
    }

    /** Flips the lowest bit of one byte. */
    public static ByteString flip(ByteString bytes, int index) {
        return Expect.flip(bytes, index);
    }

    /** Overwrites part of a field. */
    public static ByteString splice(ByteString bytes, int offset, ByteString replacement) {
        return bytes.substring(0, offset).concat(replacement).concat(bytes.substring(offset + replacement.size()));
    }

    /** Empties, cuts, overwrites or flips part of a message, as {@code kind} mod 8 says. */
    public static ByteString mutate(ByteString message, int kind, Random random) {
        byte[] bytes = Arrays.copyOf(message.toByteArray(), Math.max(1, message.size()));
        int at = random.nextInt(bytes.length);
        switch (kind % 8) {
            case 0 -> bytes = new byte[0];
            case 1 -> bytes = Arrays.copyOf(bytes, at);
            case 2 -> Arrays.fill(bytes, at, Math.min(at + 70, bytes.length), (byte) (random.nextBoolean() ? 0 : -1));
            case 4 -> random.nextBytes(bytes);
            case 5 -> bytes[Math.min(at % 8, bytes.length - 1)] = (byte) random.nextInt();
            default -> bytes[at] ^= (byte) (1 << random.nextInt(8));
        }
        return ByteString.copyFrom(bytes);
    }

    /** Returns a field of zeros. */
    public static ByteString zeros(int length) {
        return ByteString.copyFrom(new byte[length]);
    }

    private static <M> Tap alter(
            Phase phase, int trip, boolean toServer, Parser<M> parser, Function<M, MessageLite.Builder> change) {
        return (hop, message) -> {
            if (hop.phase() != phase || hop.trip() != trip || hop.toServer() != toServer) {
                return message;
            }
            try {
                return change.apply(parser.parseFrom(message)).build().toByteString();
            } catch (InvalidProtocolBufferException e) {
                throw new AssertionError(e);
            }
        };
    }
}
