package dev.halfkey.internal.protocol;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.Curve;
import dev.halfkey.internal.math.Group;
import dev.halfkey.proto.wire.Next;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Expect;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.bouncycastle.util.BigIntegers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MessageCheckTest {
    private final Round<Integer> round = new Turn<>(1) {
        @Override
        protected Step<Integer> advance(ByteString message) {
            return Step.finish(message.size());
        }
    };

    static List<Curve> curves() {
        return Curve.values();
    }

    @Test
    void receive_twice_rejected() throws Abort {
        round.receive(Map.of(1, ByteString.EMPTY));

        Expect.abort(MessageCheck.ROUND_UNUSED, () -> round.receive(Map.of(1, ByteString.EMPTY)));
    }

    @Test
    void receive_wrongSender_rejectedAndSpendsTheRound() {
        Expect.abort(MessageCheck.SENDER, () -> round.receive(Map.of(2, ByteString.EMPTY)));
        Expect.abort(MessageCheck.ROUND_UNUSED, () -> round.receive(Map.of(1, ByteString.EMPTY)));
    }

    @Test
    void receive_atTheSizeLimit_accepted() throws Abort {
        ByteString largest = ByteString.copyFrom(new byte[Round.MAX_MESSAGE_BYTES]);

        assertEquals(largest.size(), round.receive(Map.of(1, largest)).result());
    }

    @Test
    void receive_overTheSizeLimit_rejected() {
        ByteString large = ByteString.copyFrom(new byte[Round.MAX_MESSAGE_BYTES + 1]);

        Expect.abort(MessageCheck.MESSAGE_SIZE, () -> round.receive(Map.of(1, large)));
    }

    @Test
    void message_notProtobuf_rejected() {
        Expect.abort(MessageCheck.SYNTAX, () -> Decode.message(Next.parser(), ByteString.copyFrom(new byte[] {10, 9})));
    }

    @ParameterizedTest
    @MethodSource("curves")
    void scalar_theOrderOrAnotherLength_rejected(Curve curve) throws Abort {
        Group group = Group.of(curve);
        ByteString order = ByteString.copyFrom(BigIntegers.asUnsignedByteArray(group.scalarLength(), group.order()));
        ByteString largest = ByteString.copyFrom(group.one().negate().encode());

        assertEquals(group.one().negate(), Decode.scalar(group, largest));
        Expect.abort(MessageCheck.SCALAR, () -> Decode.scalar(group, order));
        Expect.abort(MessageCheck.SCALAR, () -> Decode.scalars(group, largest.concat(order), 2));
        Expect.abort(MessageCheck.LENGTH, () -> Decode.scalar(group, largest.concat(largest)));
        Expect.abort(MessageCheck.LENGTH, () -> Decode.scalar(group, ByteString.EMPTY));
    }

    @ParameterizedTest
    @MethodSource("curves")
    void point_identity_rejected(Curve curve) {
        Group group = Group.of(curve);

        Expect.abort(
                MessageCheck.POINT,
                () -> Decode.point(group, ByteString.copyFrom(group.identity().encode())));
        Expect.abort(MessageCheck.NOT_IDENTITY, () -> Decode.nonIdentity(group.identity()));
    }

    /** Half of all x coordinates lie on any one curve, so some of these multiples are off P-256. */
    @Test
    void points_ofAnotherCurve_rejected() {
        Group other = Group.of(Curve.SECP256K1);
        ByteString points = ByteString.copyFrom(other.encodeAll(IntStream.rangeClosed(1, 16)
                .mapToObj(k -> other.multiplyBase(other.scalar(k)))
                .toList()));

        Expect.abort(MessageCheck.POINT, () -> Decode.points(Group.of(Curve.P256), points, 16));
        Expect.abort(MessageCheck.LENGTH, () -> Decode.points(Group.of(Curve.P384), points, 16));
    }
}
