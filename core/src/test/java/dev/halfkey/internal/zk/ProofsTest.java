package dev.halfkey.internal.zk;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.halfkey.Curve;
import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Expect;
import java.security.SecureRandom;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProofsTest {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final Check CHECK = () -> "UNDER_TEST";
    private static final Group GROUP = Group.of(Curve.P256);
    private static final Purpose PURPOSE = purpose(GROUP, "run", 0, "key");
    private static final List<Purpose> OTHER_PURPOSES = List.of(
            purpose(GROUP, "other run", 0, "key"), purpose(GROUP, "run", 1, "key"), purpose(GROUP, "run", 0, "nonce"));

    private final Scalar x = GROUP.randomScalar(RANDOM);
    private final Point publicX = GROUP.multiplyBase(x);
    private final ByteString proof = FischlinProof.prove(PURPOSE, x, publicX, RANDOM);

    @ParameterizedTest
    @CsvSource({"P-256,544", "secp256k1,544", "Ed25519,544", "P-384,1200", "P-521,2176"})
    void proof_honest_verifiesWithEveryRepetition(String curve, int length) throws Abort {
        Group group = Group.of(Curve.forName(curve));
        Purpose purpose = purpose(group, "run", 0, "key");
        Scalar secret = group.randomScalar(RANDOM);
        ByteString honest = FischlinProof.prove(purpose, secret, group.multiplyBase(secret), RANDOM);

        FischlinProof.verify(purpose, group.multiplyBase(secret), honest, CHECK);
        assertEquals(length, honest.size());
    }

    @Test
    void proof_otherRunProverLabelOrPoint_rejected() {
        for (Purpose other : OTHER_PURPOSES) {
            Expect.abort(CHECK, () -> FischlinProof.verify(other, publicX, proof, CHECK));
        }
        Expect.abort(CHECK, () -> FischlinProof.verify(PURPOSE, publicX.negate(), proof, CHECK));
    }

    @Test
    void proof_anyChallengeOrResponseAltered_rejected() {
        for (int i = 0; i < 16; i++) {
            for (int index : List.of(2 * i + 1, 32 + 32 * i + 31)) {
                Expect.abort(CHECK, () -> FischlinProof.verify(PURPOSE, publicX, Expect.flip(proof, index), CHECK));
            }
        }
    }

    /** Moving one repetition to its next challenge keeps its Schnorr equation true, so only its own hash can object. */
    @Test
    void proof_oneRepetitionWithoutItsWork_rejected() {
        for (int i = 0; i < 16; i++) {
            int rejected = 0;
            for (int step = 1; step <= 4; step++) {
                byte[] moved = proof.toByteArray();
                int e = ((moved[2 * i] & 0xff) << 8 | moved[2 * i + 1] & 0xff) + step;
                moved[2 * i] = (byte) (e >> 8);
                moved[2 * i + 1] = (byte) e;
                Scalar z = GROUP.decodeScalar(moved, 32 + 32 * i).orElseThrow();
                z.add(x.multiply(GROUP.scalar(step))).encodeTo(moved, 32 + 32 * i);
                try {
                    FischlinProof.verify(PURPOSE, publicX, ByteString.copyFrom(moved), CHECK);
                } catch (Abort abort) {
                    rejected++;
                }
            }
            assertNotEquals(0, rejected, "repetition " + i);
        }
    }

    @Test
    void proof_emptyShortOrLong_rejected() {
        for (ByteString cut : List.of(ByteString.EMPTY, proof.substring(34), proof.concat(proof.substring(0, 34)))) {
            Expect.abort(MessageCheck.LENGTH, () -> FischlinProof.verify(PURPOSE, publicX, cut, CHECK));
        }
    }

    @Test
    void proof_commitmentIsTheIdentity_rejected() {
        ByteString zeros = ByteString.copyFrom(new byte[proof.size()]);

        Expect.abort(MessageCheck.NOT_IDENTITY, () -> FischlinProof.verify(PURPOSE, publicX, zeros, CHECK));
    }

    @Test
    void commitment_opensOnlyToItsValuesSaltAndPurpose() throws Abort {
        ByteString ab = ByteString.copyFromUtf8("ab");
        Commitment made = Commitment.to(PURPOSE, RANDOM, ab, ab);
        ByteString digest = Commitment.decode(GROUP, made.digest());
        ByteString salt = made.salt();

        Commitment.verify(PURPOSE, digest, salt, CHECK, ab, ab);
        assertNotEquals(digest, Commitment.to(PURPOSE, RANDOM, ab, ab).digest());
        Expect.abort(CHECK, () -> Commitment.verify(PURPOSE, digest, salt, CHECK, ab.concat(ab), ByteString.EMPTY));
        Expect.abort(CHECK, () -> Commitment.verify(PURPOSE, digest, Expect.flip(salt, 0), CHECK, ab, ab));
        for (Purpose other : OTHER_PURPOSES) {
            Expect.abort(CHECK, () -> Commitment.verify(other, digest, salt, CHECK, ab, ab));
        }
        Expect.abort(MessageCheck.LENGTH, () -> Commitment.verify(PURPOSE, digest, salt.substring(1), CHECK, ab, ab));
        Expect.abort(MessageCheck.LENGTH, () -> Commitment.decode(GROUP, digest.substring(1)));
    }

    private static Purpose purpose(Group group, String run, int party, String label) {
        return new Purpose(Transcript.of(group, Fields.tagged(group, run)), party, label);
    }
}
