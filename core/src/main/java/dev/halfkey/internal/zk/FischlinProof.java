package dev.halfkey.internal.zk;

import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Proves knowledge of x with {@code X = x G}. A proof is every two-byte challenge e_i, and then every response z_i. */
public final class FischlinProof {
    private static final int CHALLENGE_BYTES = 2;
    private static final int CHALLENGES = 1 << 16;

    private FischlinProof() {}

    /** Returns the length of a proof. */
    public static int length(Purpose purpose) {
        return repetitions(purpose) * (CHALLENGE_BYTES + purpose.run().group().scalarLength());
    }

    /** Makes a proof. Its running time depends only on the challenges, which it publishes. */
    public static ByteString prove(Purpose purpose, Scalar x, Point publicX, SecureRandom random) {
        Group group = x.group();
        int repetitions = repetitions(purpose);
        List<Scalar> u = Stream.generate(() -> group.randomScalar(random))
                .limit(repetitions)
                .toList();
        byte[] h = bind(purpose, publicX, u.stream().map(group::multiplyBase).toList());

        MessageDigest digest = purpose.run().level().hash().newDigest();
        ByteBuffer challenges = ByteBuffer.allocate(repetitions * CHALLENGE_BYTES);
        byte[] responses = new byte[repetitions * group.scalarLength()];
        for (int i = 0; i < repetitions; i++) {
            Scalar z = u.get(i);
            byte[] candidate = work(h, i, 0, z).preimage();
            int zOffset = candidate.length - group.scalarLength();
            int eOffset = zOffset - Integer.BYTES - CHALLENGE_BYTES;
            int e = 0;
            while (digest.digest(candidate)[0] != 0) {
                if (++e == CHALLENGES) {
                    throw new IllegalStateException("No challenge fits, which has probability 2^-370");
                }
                // Two responses to one commitment reveal x, so each rejected one is erased.
                Scalar rejected = z;
                z = z.add(x);
                rejected.wipe();
                candidate[eOffset] = (byte) (e >>> 8);
                candidate[eOffset + 1] = (byte) e;
                z.encodeTo(candidate, zOffset);
            }
            challenges.putShort((short) e);
            z.encodeTo(responses, i * group.scalarLength());
        }
        return ByteString.copyFrom(challenges.array()).concat(ByteString.copyFrom(responses));
    }

    /** Verifies a proof. Without it, a party could choose X as a function of its peers' points. */
    public static void verify(Purpose purpose, Point publicX, ByteString proof, Check check) throws Abort {
        Group group = publicX.group();
        int repetitions = repetitions(purpose);
        ByteBuffer challenges = ByteBuffer.wrap(Decode.bytes(proof, length(purpose)));
        List<Scalar> z = Decode.scalars(group, proof.substring(repetitions * CHALLENGE_BYTES), repetitions);
        int[] e = new int[repetitions];
        Arrays.setAll(e, i -> Short.toUnsignedInt(challenges.getShort(i * CHALLENGE_BYTES)));

        List<Point> commitments = new ArrayList<>();
        for (int i = 0; i < repetitions; i++) {
            // u_i G = z_i G - e_i X
            commitments.add(Decode.nonIdentity(
                    group.multiplyBase(z.get(i)).subtract(publicX.multiplyVartime(group.scalar(e[i])))));
        }
        byte[] h = bind(purpose, publicX, commitments);
        for (int i = 0; i < repetitions; i++) {
            check.require(work(h, i, e[i], z.get(i)).digest()[0] == 0);
        }
    }

    private static int repetitions(Purpose purpose) {
        return purpose.run().level().kappa() / Byte.SIZE;
    }

    /** Returns {@code h = T("fi", id, prover, purpose, G, X, all u_i G)}. */
    private static byte[] bind(Purpose purpose, Point publicX, List<Point> commitments) {
        Group group = publicX.group();
        return purpose.hash("fi")
                .add(group.generator())
                .add(publicX)
                .add(group.encodeAll(commitments))
                .digest();
    }

    /** Returns {@code ("fi2", h, i, e_i, z_i)}, whose hash must start with a zero byte. */
    private static Fields work(byte[] h, int i, int e, Scalar z) {
        return Fields.tagged(z.group(), "fi2")
                .add(h)
                .add(i)
                .add(new byte[] {(byte) (e >>> 8), (byte) e})
                .add(z);
    }
}
