package dev.halfkey.internal.scheme.damgard;

import static dev.halfkey.internal.scheme.threshold.Fixtures.MESSAGE;
import static dev.halfkey.internal.scheme.threshold.Fixtures.RANDOM;
import static dev.halfkey.internal.scheme.threshold.Fixtures.bytes;
import static dev.halfkey.internal.scheme.threshold.Fixtures.occurrences;
import static dev.halfkey.internal.scheme.threshold.Fixtures.parties;
import static dev.halfkey.internal.scheme.threshold.Fixtures.peers;
import static dev.halfkey.internal.scheme.threshold.Fixtures.range;
import static dev.halfkey.internal.scheme.threshold.Fixtures.shareOf;
import static dev.halfkey.internal.scheme.threshold.Fixtures.start;
import static dev.halfkey.testing.Expect.flip;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.ecdsa.Ecdsa;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.relay.Greetings;
import dev.halfkey.internal.sharing.Polynomial;
import dev.halfkey.internal.sharing.PolynomialCommitment;
import dev.halfkey.internal.simulation.Mesh;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.proto.damgard.NonceShare;
import dev.halfkey.proto.damgard.PartialSignature;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Keys;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Three servers sign with a generator that is stuck on one value, so that the test can work out their secrets. */
class DamgardSecrecyTest {
    private static final Group GROUP = Group.of(Curve.P256);

    private boolean stuck;
    private final SecureRandom random = new SecureRandom() {
        @Override
        public void nextBytes(byte[] bytes) {
            RANDOM.nextBytes(bytes);
            if (stuck) {
                Arrays.fill(bytes, (byte) 7);
            }
        }
    };
    private Simulation key;
    private SignRequest request;

    @BeforeEach
    void createKey() throws Abort {
        key = parties(Curve.P256, 3, 3, false, random).importKey(GROUP.randomScalar(RANDOM), new byte[32]);
        request = key.request(MESSAGE);
        stuck = true;
    }

    @Test
    void sign_sameRandomnessForAnotherDigestOrPath_givesAnotherNonce() throws Abort {
        ByteString r = r(request);

        assertEquals(r, r(request));
        assertNotEquals(r, r(Keys.request(key.clientShare(), Hash.SHA256, flip(request.input(), 0), KeyPath.ROOT)));
        assertNotEquals(r, r(Keys.request(key.clientShare(), Hash.SHA256, request.input(), KeyPath.parse("m/1"))));
    }

    @Test
    void sign_throughTheRelay_carriesNoShare() throws Abort {
        List<ByteString> traffic = new ArrayList<>();
        key.tap((hop, message) -> {
            traffic.add(message);
            return message;
        });
        ByteString r = r(request);
        Context client = key.context(Round.CLIENT);
        Transcript ctx = client.transcript("sign", key.clientShare().publicKey(), ByteString.EMPTY);
        Map<Integer, ByteString> tickets = Map.of(0, traffic.get(0), 1, traffic.get(1), 2, traffic.get(2));
        List<Polynomial> dealt =
                dealt(Greetings.collect(client, ctx, tickets, null).sid(request::addTo));

        Set<ByteString> shares = new HashSet<>();
        for (int party : range(3)) {
            dealt.forEach(f -> shares.add(bytes(f.at(party))));
            IntStream.range(0, 5).forEach(which -> shares.add(bytes(total(dealt, which, party))));
            shares.add(bytes(shareOf(key, party).secret()));
        }

        // These are the polynomials of the run, since they give its nonce. Index -1 has the identifier zero.
        assertEquals(r, bytes(Ecdsa.r(GROUP.multiplyBase(total(dealt, 0, -1)))));
        assertEquals(0, occurrences(shares, traffic));
    }

    @Test
    void draw_masks_shareZeroAtTwiceTheDegree() {
        List<PolynomialCommitment> drawn =
                NonceSecrets.draw(peers(key, range(3), 0).sid(), GROUP.one(), 2, random).stream()
                        .map(Polynomial::commit)
                        .toList();

        assertEquals(
                List.of(2, 2, 4, 4, 4),
                drawn.stream().map(PolynomialCommitment::degree).toList());
        assertEquals(
                List.of(false, false, true, true, true),
                drawn.stream().map(f -> f.constant().isIdentity()).toList());
        // Apart from the three zeros, no two of the 21 coefficients are the same.
        assertEquals(
                19, drawn.stream().flatMap(f -> f.points().stream()).distinct().count());
    }

    /** The signature would verify without the masks, so only the formulas can show that they are there. */
    @Test
    void sign_productAndSignatureShares_areMasked() throws Exception {
        SortedMap<Integer, Step<Point>> second = Mesh.advance(start(
                key, range(3), peers -> new DamgardSigning(shareOf(key, peers.self()), request, random).start(peers)));
        ByteString product = NonceShare.parseFrom(second.get(0).messageFor(1)).getProduct();
        Mesh.Outcome<Point> outcome = Mesh.finish(second);

        List<Polynomial> dealt = dealt(peers(key, range(3), 0).sid());
        NonceSecrets own = new NonceSecrets(
                total(dealt, 0, 0), total(dealt, 1, 0), total(dealt, 2, 0), total(dealt, 3, 0), total(dealt, 4, 0));
        Scalar h = own.a()
                .multiply(total(dealt, 0, -1).multiply(total(dealt, 1, -1)).invert());
        Scalar m = Ecdsa.z(request);
        Scalar unmasked = h.multiply(
                m.add(Ecdsa.r(outcome.result()).multiply(shareOf(key, 0).secret())));
        assertEquals(bytes(own.k().multiply(own.a()).add(own.b())), product);
        assertEquals(
                bytes(unmasked.add(m.multiply(own.d())).add(own.e())),
                PartialSignature.parseFrom(outcome.reports().get(0)).getS());
    }

    private ByteString r(SignRequest toSign) throws Abort {
        return ByteString.copyFrom(key.sign(toSign).raw(), 0, GROUP.scalarLength());
    }

    /** Returns the five polynomials of each signer in turn. */
    private List<Polynomial> dealt(Transcript sid) {
        return range(3).stream()
                .flatMap(party -> NonceSecrets.draw(sid, shareOf(key, party).secret(), 1, random).stream())
                .toList();
    }

    private static Scalar total(List<Polynomial> dealt, int which, int party) {
        return range(3).stream()
                .map(dealer -> dealt.get(5 * dealer + which).at(party))
                .reduce(GROUP.zero(), Scalar::add);
    }
}
