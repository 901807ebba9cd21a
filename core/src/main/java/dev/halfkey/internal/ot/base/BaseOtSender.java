package dev.halfkey.internal.ot.base;

import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.ot.Bits;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.zk.FischlinProof;
import dev.halfkey.proto.dkls.OtChallenges;
import dev.halfkey.proto.dkls.OtChoices;
import dev.halfkey.proto.dkls.OtOffer;
import dev.halfkey.proto.dkls.OtResponses;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.List;

/** Bob's side of the base OT. Each stage takes one message. */
public final class BaseOtSender {
    private final BaseOtHashes hashes;
    private final Scalar b;
    private final Point publicB;
    private final OtOffer offer;

    /** Draws b and proves knowledge of it. */
    public BaseOtSender(Transcript sid, SecureRandom random) {
        hashes = new BaseOtHashes(sid);
        b = sid.group().randomScalar(random);
        publicB = sid.group().multiplyBase(b).normalized();
        offer = OtOffer.newBuilder()
                .setPoint(ByteString.copyFrom(publicB.encode()))
                .setProof(FischlinProof.prove(hashes.proofOfB(), b, publicB, random))
                .build();
    }

    /** Returns the first message. */
    public OtOffer offer() {
        return offer;
    }

    /** Derives both pads of every transfer from Alice's points, and erases b. */
    public Challenged challenge(OtChoices choices) throws Abort {
        Group group = publicB.group();
        try {
            List<Point> points = Decode.points(group, choices.getPoints(), hashes.count());
            BaseOtCheck.BASE_OT_CHOICE_POINT.require(points.stream().noneMatch(publicB::equals));
            // b (A_j - B) = b A_j - b B, which saves half of the multiplications.
            Point bB = group.multiplyBase(b.multiply(b));
            List<Point> ifZero = points.stream().map(point -> point.multiply(b)).toList();
            List<Point> ifOne = ifZero.stream().map(point -> point.subtract(bB)).toList();
            return new Challenged(choices.getPoints().toByteArray(), group.encodeAll(ifZero), group.encodeAll(ifOne));
        } finally {
            b.wipe();
        }
    }

    /**
     * What Bob ends with.
     *
     * @param openings his last message
     * @param keys for each transfer, the kappa-bit key of choice 0 and then that of choice 1
     */
    public record Opened(ByteString openings, byte[] keys) {}

    /** Bob, waiting for Alice's responses. */
    public final class Challenged {
        private final int length = hashes.length();
        private final byte[] challenges = new byte[hashes.count() * length];
        private final byte[] expected = new byte[challenges.length];
        private final byte[] openings = new byte[2 * challenges.length];
        private final byte[] keys = new byte[2 * hashes.count() * hashes.keyLength()];

        private Challenged(byte[] choices, byte[]... shared) {
            byte[] encodedB = publicB.encode();
            for (int j = 0; j < hashes.count(); j++) {
                for (int choice = 0; choice < 2; choice++) {
                    byte[] pad = hashes.pad(j, encodedB, choices, shared[choice]);
                    byte[] opening = hashes.h1(j, pad);
                    byte[] hashed = hashes.h2(j, opening);
                    hashes.key(j, pad, keys, (2 * j + choice) * hashes.keyLength());
                    System.arraycopy(opening, 0, openings, (2 * j + choice) * length, length);
                    Bits.xorIf(Bits.ALL, hashed, 0, challenges, j * length, length);
                    if (choice == 0) {
                        System.arraycopy(hashed, 0, expected, j * length, length);
                    }
                    Bits.wipe(pad);
                }
            }
            Bits.wipe(shared);
        }

        /** Returns the second message. */
        public OtChallenges challenges() {
            return OtChallenges.newBuilder()
                    .setHashes(ByteString.copyFrom(challenges))
                    .build();
        }

        /** Checks every response, and only then gives out the openings, from which anyone could respond. */
        public Opened open(OtResponses responses) throws Abort {
            try {
                byte[] received = Decode.bytes(responses.getHashes(), expected.length);
                BaseOtCheck.BASE_OT_RESPONSE.require(MessageDigest.isEqual(expected, received));
                return new Opened(ByteString.copyFrom(openings), keys.clone());
            } finally {
                Bits.wipe(keys, openings);
            }
        }
    }
}
