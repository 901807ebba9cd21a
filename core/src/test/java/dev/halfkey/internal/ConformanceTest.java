package dev.halfkey.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.RawSignature;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Suite;
import dev.halfkey.internal.protocol.Ticket;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Independent;
import dev.halfkey.testing.Keys;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What every suite must do on every curve that it offers. A new line in {@link Suites} is covered at once. */
class ConformanceTest {
    private static final byte[] MESSAGE = "pay 5 to Carol".getBytes(UTF_8);

    static Stream<Arguments> all() {
        return Suites.all().stream()
                .flatMap(suite ->
                        suite.curves().stream().map(curve -> Arguments.of(Named.of(suite.id(), suite), curve)));
    }

    static Stream<Arguments> ecdsa() {
        return all().filter(pair -> ((Curve) pair.get()[1]).isEcdsa());
    }

    static Stream<Arguments> derivable() {
        return all().filter(pair -> pair.get()[1] == Curve.P256 || pair.get()[1] == Curve.SECP256K1);
    }

    /** Dealing is the same code on every curve, so a suite that takes seconds over it does it on one. */
    static Stream<Arguments> dealing() {
        return Suites.all().stream()
                .flatMap(suite -> suite.curves().stream()
                        .filter(curve -> !suite.isSlowToCreate() || curve == Curve.SECP256K1)
                        .map(curve -> Arguments.of(Named.of(suite.id(), suite), curve)));
    }

    @ParameterizedTest
    @MethodSource("all")
    void sign_manyTimes_givesValidSignaturesWithNewNonces(Suite suite, Curve curve) throws Abort {
        Simulation key = Keys.shared(suite, curve);
        Set<ByteString> nonces = new HashSet<>();
        for (int i = 0; i < 64; i++) {
            byte[] raw = assertSigns(key, key.request(MESSAGE)).raw();
            assertTrue(nonces.add(ByteString.copyFrom(raw, 0, raw.length / 2)));
        }
    }

    @ParameterizedTest
    @MethodSource("ecdsa")
    void sign_awkwardDigests_verify(Suite suite, Curve curve) throws Abort {
        Simulation key = Keys.shared(suite, curve);
        List<byte[]> digests = List.of(
                HexFormat.of().parseHex("00f163ee51bcaeff9cdff5e0e3c1a646abd19885fffbab0b3b4236e0cf95c9f5"),
                Hash.SHA384.newDigest().digest("1544168309783".getBytes(UTF_8)),
                HexFormat.of().parseHex("ff".repeat(32)),
                HexFormat.of().parseHex("ff".repeat(64)));
        for (byte[] digest : digests) {
            assertSigns(key, SignRequest.of(key.clientShare(), null, ByteString.copyFrom(digest), KeyPath.ROOT));
        }
    }

    @ParameterizedTest
    @MethodSource("derivable")
    void sign_withAPath_verifiesUnderTheChildKey(Suite suite, Curve curve) throws Abort {
        Simulation key = Keys.shared(suite, curve);
        SignRequest request =
                SignRequest.of(key.clientShare(), null, key.request(MESSAGE).input(), KeyPath.parse("m/0/7"));

        assertNotEquals(key.clientShare().publicKey(), request.key().publicKey());
        assertSigns(key, request);
    }

    @ParameterizedTest
    @MethodSource("all")
    void shares_agreeAndSurviveBeingStored(Suite suite, Curve curve) throws Abort {
        Simulation key = Keys.shared(suite, curve);
        Point publicKey = key.clientShare().publicKey();

        key.restart();

        assertEquals(publicKey, key.clientShare().publicKey());
        for (int server : key.key().roster().servers()) {
            assertEquals(publicKey, key.serverShare(server).publicKey());
            assertArrayEquals(
                    key.clientShare().chainCode(), key.serverShare(server).chainCode());
            key.serverShare(server)
                    .checkConfirmation(key.context(server), key.clientShare().confirmation());
        }
        assertSigns(key, key.request(new byte[0]));
    }

    @ParameterizedTest
    @MethodSource("all")
    void ticket_redeemedTwice_refused(Suite suite, Curve curve) throws Abort {
        Simulation key = Keys.shared(suite, curve);
        Ticket ticket = key.issueTicket(1);
        ticket.redeem(key.request(MESSAGE));

        assertThrows(Abort.class, () -> ticket.redeem(key.request(new byte[1])));
    }

    @ParameterizedTest
    @MethodSource("dealing")
    void importThenRefresh_keepsTheKeyAndMakesOldSharesUseless(Suite suite, Curve curve) throws Abort {
        Group group = Group.of(curve);
        Scalar whole = group.reduce(HexFormat.of().parseHex("46".repeat(32)));
        byte[] chainCode = Hash.SHA256.newDigest().digest(MESSAGE);
        Simulation key = Keys.smallest(suite, curve).importKey(whole, chainCode);
        assertSigns(key, key.request(MESSAGE));
        ClientShare old = key.clientShare();

        key.refresh();

        List<ServerShare> enough = key.key().roster().servers().stream()
                .limit(suite.sharesToRecover(key.key().roster()) - 1)
                .map(key::serverShare)
                .toList();
        assertEquals(group.multiplyBase(whole), key.clientShare().publicKey());
        assertArrayEquals(chainCode, key.clientShare().chainCode());
        assertFalse(Arrays.equals(old.encode(), key.clientShare().encode()));
        assertEquals(Optional.of(whole), suite.recombine(key.key(), key.clientShare(), enough));
        assertEquals(Optional.empty(), suite.recombine(key.key(), old, enough));
        assertSigns(key, key.request(MESSAGE));
    }

    private static RawSignature assertSigns(Simulation key, SignRequest request) throws Abort {
        RawSignature signature = key.sign(request);
        Independent.assertValid(
                key.key().curve(),
                request.key().publicKey().encode(),
                request.input().toByteArray(),
                signature.raw(),
                signature.recoveryId());
        return signature;
    }
}
