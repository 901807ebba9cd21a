package dev.halfkey.internal.ot.base;

import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.PointTable;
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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Alice's side of the base OT. Each stage takes one message. */
public final class BaseOtReceiver {
    private final BaseOtHashes hashes;
    private final byte[] omega;
    private final byte[] points;
    private final byte[][] pads;

    private BaseOtReceiver(BaseOtHashes hashes, Point publicB, SecureRandom random) {
        this.hashes = hashes;
        Group group = publicB.group();
        omega = Bits.random(random, hashes.count());
        PointTable timesB = publicB.precompute(hashes.count());
        List<Point> choices = new ArrayList<>();
        List<Point> shared = new ArrayList<>();
        for (int j = 0; j < hashes.count(); j++) {
            Scalar a = group.randomScalar(random);
            Point ifZero = group.multiplyBase(a);
            choices.add(Point.select(Bits.mask(omega, j), ifZero, ifZero.add(publicB)));
            shared.add(timesB.multiply(a));
            a.wipe();
        }
        points = group.encodeAll(choices);
        byte[] encodedB = publicB.encode();
        byte[] encodedShared = group.encodeAll(shared);
        pads = new byte[hashes.count()][];
        Arrays.setAll(pads, j -> hashes.pad(j, encodedB, points, encodedShared));
        Bits.wipe(encodedShared);
    }

    /** Checks Bob's offer, and makes a fresh random choice for every transfer. */
    public static BaseOtReceiver choose(Transcript sid, OtOffer offer, SecureRandom random) throws Abort {
        BaseOtHashes hashes = new BaseOtHashes(sid);
        Point publicB = Decode.point(sid.group(), offer.getPoint());
        FischlinProof.verify(hashes.proofOfB(), publicB, offer.getProof(), BaseOtCheck.BASE_OT_PROOF);
        return new BaseOtReceiver(hashes, publicB, random);
    }

    /** Returns the first message. */
    public OtChoices points() {
        return OtChoices.newBuilder().setPoints(ByteString.copyFrom(points)).build();
    }

    /** Answers Bob's challenges. */
    public Responded respond(OtChallenges challenges) throws Abort {
        return new Responded(Decode.bytes(challenges.getHashes(), hashes.count() * hashes.length()));
    }

    /**
     * What Alice ends with.
     *
     * @param omega her choice bits
     * @param keys for each transfer, the kappa-bit key that she chose
     */
    public record Chosen(byte[] omega, byte[] keys) {}

    /** Alice, waiting for Bob's openings. */
    public final class Responded {
        private final int length = hashes.length();
        private final byte[] challenges;
        private final byte[] ownOpenings;
        private final byte[] responses;

        private Responded(byte[] challenges) {
            this.challenges = challenges;
            ownOpenings = new byte[challenges.length];
            responses = new byte[challenges.length];
            for (int j = 0; j < hashes.count(); j++) {
                byte[] opening = hashes.h1(j, pads[j]);
                System.arraycopy(opening, 0, ownOpenings, j * length, length);
                System.arraycopy(hashes.h2(j, opening), 0, responses, j * length, length);
                Bits.xorIf(Bits.mask(omega, j), challenges, j * length, responses, j * length, length);
            }
        }

        /** Returns the second message. */
        public OtResponses responses() {
            return OtResponses.newBuilder()
                    .setHashes(ByteString.copyFrom(responses))
                    .build();
        }

        /** Checks the openings. All are compared at once, so that the time taken does not tell which one failed. */
        public Chosen finish(ByteString message) throws Abort {
            byte[] selected = new byte[challenges.length];
            byte[] rebuilt = new byte[challenges.length];
            try {
                byte[] openings = Decode.bytes(message, 2 * challenges.length);
                for (int j = 0; j < hashes.count(); j++) {
                    for (int choice = 0; choice < 2; choice++) {
                        int from = (2 * j + choice) * length;
                        byte[] opening = Arrays.copyOfRange(openings, from, from + length);
                        Bits.xorIf(Bits.ALL, hashes.h2(j, opening), 0, rebuilt, j * length, length);
                        Bits.xorIf(Bits.mask(omega, j) ^ (choice - 1), opening, 0, selected, j * length, length);
                    }
                }
                BaseOtCheck.BASE_OT_CHALLENGE.require(MessageDigest.isEqual(rebuilt, challenges));
                BaseOtCheck.BASE_OT_OPENING.require(MessageDigest.isEqual(selected, ownOpenings));
                byte[] keys = new byte[hashes.count() * hashes.keyLength()];
                for (int j = 0; j < hashes.count(); j++) {
                    hashes.key(j, pads[j], keys, j * hashes.keyLength());
                }
                return new Chosen(omega.clone(), keys);
            } finally {
                Bits.wipe(omega, ownOpenings, selected);
                Bits.wipe(pads);
            }
        }
    }
}
