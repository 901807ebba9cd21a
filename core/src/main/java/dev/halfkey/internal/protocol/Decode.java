package dev.halfkey.internal.protocol;

import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.CodedInputStream;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import dev.halfkey.shaded.protobuf.Parser;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The one place where a peer's bytes become messages, scalars and points. */
public final class Decode {
    private Decode() {}

    /** Parses a message. Its fields share the memory of the input. */
    public static <M> M message(Parser<M> parser, ByteString bytes) throws Abort {
        Optional<M> message;
        try {
            CodedInputStream input = bytes.newCodedInput();
            input.enableAliasing(true);
            message = Optional.of(parser.parseFrom(input));
        } catch (InvalidProtocolBufferException e) {
            message = Optional.empty();
        }
        return present(message, MessageCheck.SYNTAX);
    }

    /** Returns a copy of a field of exactly this length. */
    public static byte[] bytes(ByteString field, int length) throws Abort {
        MessageCheck.LENGTH.require(field.size() == length);
        return field.toByteArray();
    }

    /** Decodes one scalar, which may be zero. */
    public static Scalar scalar(Group group, ByteString field) throws Abort {
        return scalars(group, field, 1).get(0);
    }

    /** Decodes exactly {@code count} scalars. */
    public static List<Scalar> scalars(Group group, ByteString field, int count) throws Abort {
        byte[] bytes = bytes(field, count * group.scalarLength());
        List<Scalar> scalars = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            scalars.add(present(group.decodeScalar(bytes, i * group.scalarLength()), MessageCheck.SCALAR));
        }
        return scalars;
    }

    /** Decodes one point. */
    public static Point point(Group group, ByteString field) throws Abort {
        return points(group, field, 1).get(0);
    }

    /** Decodes exactly {@code count} points. */
    public static List<Point> points(Group group, ByteString field, int count) throws Abort {
        byte[] bytes = bytes(field, count * group.pointLength());
        List<Point> points = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            points.add(present(group.decodePoint(bytes, i * group.pointLength()), MessageCheck.POINT));
        }
        return points;
    }

    /** Returns a computed point that is about to be hashed or used as a key or nonce. */
    public static Point nonIdentity(Point point) throws Abort {
        MessageCheck.NOT_IDENTITY.require(!point.isIdentity());
        return point;
    }

    private static <T> T present(Optional<T> value, Check check) throws Abort {
        check.require(value.isPresent());
        return value.orElseThrow();
    }
}
