package dev.halfkey.internal.scheme.threshold;

import static dev.halfkey.internal.scheme.threshold.Fixtures.MESSAGE;
import static dev.halfkey.internal.scheme.threshold.Fixtures.RANDOM;
import static dev.halfkey.internal.scheme.threshold.Fixtures.parties;
import static dev.halfkey.internal.scheme.threshold.Fixtures.subsets;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.RawSignature;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.testing.Independent;
import dev.halfkey.testing.Keys;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Honest runs over many rosters. Bouncy Castle verifies each signature, and the JDK those on Ed25519 too. */
class SignerSubsetsTest {
    @ParameterizedTest
    @CsvSource({
        "Ed25519, 2, 2, true",
        "Ed25519, 2, 2, false",
        "Ed25519, 3, 2, true",
        "Ed25519, 3, 2, false",
        "Ed25519, 5, 3, true",
        "Ed25519, 5, 4, false",
        "P-256, 3, 3, true",
        "P-256, 4, 3, false",
        "P-256, 6, 5, true",
        "secp256k1, 5, 3, false",
        "P-384, 4, 3, true",
        "P-521, 3, 3, false"
    })
    void sign_everySubsetBeforeAndAfterRefresh_verifies(String curve, int size, int signers, boolean client)
            throws Exception {
        Simulation key = parties(Curve.forName(curve), size, signers, client).create();
        Point publicKey = key.clientShare().publicKey();
        byte[] chainCode = key.clientShare().chainCode();
        signWithEverySubset(key, publicKey);

        key.restart().refresh().restart();

        signWithEverySubset(key, publicKey);
        for (int server : key.key().roster().servers()) {
            assertArrayEquals(chainCode, key.serverShare(server).chainCode());
            key.serverShare(server)
                    .checkConfirmation(key.context(server), key.clientShare().confirmation());
        }
    }

    @ParameterizedTest
    @CsvSource({"Ed25519, 2, 2, true", "Ed25519, 4, 3, false", "P-256, 4, 3, true", "secp256k1, 3, 3, false"})
    void importKey_everySubset_signsUnderTheOldKey(String name, int size, int signers, boolean client)
            throws Exception {
        Group group = Group.of(Curve.forName(name));
        Scalar x = group.randomScalar(RANDOM);
        byte[] chainCode = Hash.SHA256.newDigest().digest(MESSAGE);

        Simulation key = parties(group.curve(), size, signers, client).importKey(x, chainCode);

        signWithEverySubset(key, group.multiplyBase(x));
        assertArrayEquals(chainCode, key.refresh().restart().serverShare(1).chainCode());
        signWithEverySubset(key, group.multiplyBase(x));
    }

    @ParameterizedTest
    @CsvSource({"P-256, true", "secp256k1, false"})
    void sign_path_verifiesUnderTheChildKey(String curve, boolean client) throws Exception {
        Simulation key = parties(Curve.forName(curve), 3, 3, client).create();
        SignRequest request = Keys.request(
                key.clientShare(), Hash.SHA256, key.request(MESSAGE).input(), KeyPath.parse("m/0/7"));

        assertSigns(key, key.key().roster().servers(), request);
    }

    @Test
    void create_largestRoster_fitsTheMessageLimit() throws Exception {
        Simulation key = parties(Curve.ED25519, Roster.MAX_PARTIES, 2, false).create();

        assertSigns(key, List.of(0, Roster.MAX_PARTIES - 1), key.request(MESSAGE));
    }

    /** Every round refuses a message over the limit, so finishing shows that all fit. */
    @Test
    void importAndSign_largestRoster_fitsTheMessageLimit() throws Exception {
        Scalar x = Group.of(Curve.P256).randomScalar(RANDOM);
        Simulation key = parties(Curve.P256, Roster.MAX_PARTIES, Roster.MAX_PARTIES - 1, true)
                .importKey(x, new byte[32]);

        assertSigns(key, key.key().roster().servers().subList(1, 31), key.request(MESSAGE));
    }

    private static void signWithEverySubset(Simulation key, Point publicKey) throws Exception {
        Roster roster = key.key().roster();
        assertEquals(publicKey, key.clientShare().publicKey());
        for (List<Integer> servers : subsets(roster.servers(), roster.serversNeeded())) {
            assertSigns(key, servers, key.request(MESSAGE));
        }
    }

    private static void assertSigns(Simulation key, List<Integer> servers, SignRequest request) throws Exception {
        RawSignature signature = key.sign(request, servers);
        Curve curve = key.key().curve();
        byte[] publicKey = request.key().publicKey().encode();
        Independent.assertValid(
                curve, publicKey, request.input().toByteArray(), signature.raw(), signature.recoveryId());
        if (curve == Curve.ED25519) {
            String info = "302a300506032b6570032100" + HexFormat.of().formatHex(publicKey);
            PublicKey jdkKey = KeyFactory.getInstance("Ed25519")
                    .generatePublic(new X509EncodedKeySpec(HexFormat.of().parseHex(info)));
            assertTrue(Independent.jdkVerifies("Ed25519", jdkKey, MESSAGE, signature.raw()));
        }
    }
}
