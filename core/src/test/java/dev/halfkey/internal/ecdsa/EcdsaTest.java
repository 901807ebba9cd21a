package dev.halfkey.internal.ecdsa;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.SignatureValue;
import dev.halfkey.Traffic;
import dev.halfkey.internal.derive.DerivedKey;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.RawSignature;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Expect;
import dev.halfkey.testing.Independent;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.util.BigIntegers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EcdsaTest {
    private static final Check CHECK = () -> "UNDER_TEST";
    private static final Group GROUP = Group.of(Curve.P256);
    private static final byte[] DIGEST = Curve.P256.defaultHash().newDigest().digest();

    private final Point nonce = GROUP.multiplyBase(GROUP.scalar(7));
    private final Scalar s = GROUP.scalar(11);
    private final SignRequest request = signedBy(nonce, s);

    /** No signer will meet such an R by chance, so the key is solved from the signature. */
    @ParameterizedTest
    @ValueSource(strings = {"P-256", "P-384", "P-521", "secp256k1"})
    void finish_nonceNotBelowTheOrderAndEitherS_recoversTheKey(String name) throws Abort {
        Group group = Group.of(Curve.forName(name));
        Optional<Point> found = Optional.empty();
        for (BigInteger x = group.order().add(BigInteger.ONE); found.isEmpty(); x = x.add(BigInteger.ONE)) {
            byte[] encoded = BigIntegers.asUnsignedByteArray(group.pointLength(), x);
            encoded[0] = 2;
            found = group.decodePoint(encoded);
        }
        for (Point large : List.of(found.get(), found.get().negate())) {
            for (Scalar either : List.of(group.scalar(5), group.scalar(5).negate())) {
                SignRequest solved = signedBy(large, either);
                RawSignature signature = Ecdsa.finish(solved, large, either, CHECK);

                assertTrue(signature.recoveryId() >= 2);
                Independent.assertValid(
                        group.curve(),
                        solved.key().publicKey().encode(),
                        DIGEST,
                        signature.raw(),
                        signature.recoveryId());
                assertArrayEquals(
                        signature.raw(),
                        Ecdsa.accept(solved, large, Ecdsa.encode(signature), CHECK)
                                .raw());
            }
        }
    }

    @Test
    void finish_wrongOrNegatedS_rejected() {
        Expect.abort(CHECK, () -> Ecdsa.finish(request, nonce, s.add(GROUP.one()), CHECK));
        Expect.abort(CHECK, () -> Ecdsa.finish(request, nonce, s.negate(), CHECK));
    }

    @Test
    void finishAndAccept_zeroSThatSolvesTheEquation_rejected() {
        SignRequest solved = signedBy(nonce, GROUP.zero());
        ByteString encoded = Ecdsa.encode(Ecdsa.normalize(nonce, GROUP.zero()));

        Expect.abort(CHECK, () -> Ecdsa.finish(solved, nonce, GROUP.zero(), CHECK));
        Expect.abort(CHECK, () -> Ecdsa.accept(solved, nonce, encoded, CHECK));
    }

    @Test
    void accept_alteredPartOrHighS_rejected() throws Abort {
        ByteString good = Ecdsa.encode(Ecdsa.finish(request, nonce, s, CHECK));
        byte[] high = Expect.flip(good, -1).toByteArray();
        s.negate().encodeTo(high, 32);
        byte[] secondBit = good.toByteArray();
        secondBit[64] ^= 2;

        for (ByteString bad : List.of(
                Expect.flip(good, 31),
                Expect.flip(good, 63),
                Expect.flip(good, 64),
                ByteString.copyFrom(high),
                ByteString.copyFrom(secondBit))) {
            Expect.abort(CHECK, () -> Ecdsa.accept(request, nonce, bad, CHECK));
        }
    }

    @Test
    void encoded_smallValues_areMinimalPositiveIntegers() {
        byte[] raw = new byte[64];
        raw[31] = 1;
        raw[63] = (byte) 0x80;
        SignatureValue signature = SignatureValue.of(Curve.P256, raw, 0, Traffic.of(0, 0, 0));

        assertEquals("300702010102020080", HexFormat.of().formatHex(signature.encoded()));
        assertArrayEquals(raw, signature.raw());
    }

    /** Returns the request, under {@code Q = (s R - z G) / r}, of which (R, s) is a signature. */
    private static SignRequest signedBy(Point nonce, Scalar s) {
        Group group = nonce.group();
        Point key = nonce.multiply(s)
                .subtract(group.multiplyBase(group.reduce(DIGEST)))
                .multiply(Ecdsa.r(nonce).invert());
        return new SignRequest(
                null, ByteString.copyFrom(DIGEST), KeyPath.ROOT, DerivedKey.of(key, new byte[32], KeyPath.ROOT));
    }
}
