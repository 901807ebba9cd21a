package dev.halfkey.e2e;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.Hash;
import dev.halfkey.KeySpec;
import dev.halfkey.Scheme;
import dev.halfkey.client.SigningKey;
import dev.halfkey.server.AuditEntry;
import dev.halfkey.server.AuditQuery;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.server.SigningPolicy.Decision;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.bouncycastle.asn1.x9.ECNamedCurveTable;
import org.bouncycastle.util.BigIntegers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Many digests give ECDSA the same number to sign. Policies and audit searches can see through that. */
class SignedValueTest {
    private static final byte[] DIGEST = Hash.SHA256.newDigest().digest(Signing.MESSAGE);
    private static final byte[] APPENDED = Arrays.copyOf(DIGEST, 48);
    private static final byte[] ZEROS_FIRST = bytes(48, new BigInteger(1, DIGEST));
    private static final byte[] TEN_PLUS_P256 = bytes(32, BigInteger.TEN.add(order("P-256")));
    private static final byte[] TEN_PLUS_P384 = bytes(48, BigInteger.TEN.add(order("P-384")));

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void auditSearch_findsEveryDigestWithTheSameValueOnItsKeysCurve(Backend backend) {
        String url = backend.create();
        try (Rig rig = new Rig(folder, settings -> url == null ? settings : settings.database(url))) {
            SigningKey p256 = rig.client().createKey("p256", KeySpec.of(Scheme.DKLS, Curve.P256));
            SigningKey p384 = rig.client().createKey("p384", KeySpec.of(Scheme.DKLS, Curve.P384));
            for (byte[] digest : List.of(APPENDED, ZEROS_FIRST, DIGEST, TEN_PLUS_P256, TEN_PLUS_P384)) {
                p384.signDigest(digest);
                p256.signDigest(digest);
            }
            rig.client().delete("p256");

            AuditQuery query = AuditQuery.all().digest(DIGEST);
            List<String> all =
                    List.of(row("p256", APPENDED), row("p384", ZEROS_FIRST), row("p384", DIGEST), row("p256", DIGEST));
            assertEquals(all, found(rig, query));
            assertEquals(all.subList(0, 1), found(rig, query.limit(1)));
            assertEquals(all.subList(1, 4), found(rig, query.last(3)));
            assertEquals(all.subList(1, 3), found(rig, query.key("p384")));
            assertEquals(
                    List.of(row("p256", TEN_PLUS_P256), row("p384", TEN_PLUS_P384)),
                    found(rig, AuditQuery.all().digest(bytes(32, BigInteger.TEN))));
            assertEquals(
                    List.of(row("p384", APPENDED), row("p256", APPENDED), row("p256", DIGEST)),
                    found(rig, AuditQuery.all().digest(APPENDED)));
        }
    }

    @Test
    void policy_thatComparesSignedValues_refusesEveryFormOfADigest() {
        List<BigInteger> banned = List.of(new BigInteger(1, DIGEST), BigInteger.TEN);
        List<byte[]> seen = new CopyOnWriteArrayList<>();
        SigningPolicy policy = request -> {
            seen.add(request.signedValue());
            return banned.contains(new BigInteger(1, request.signedValue())) ? Decision.refuse("no") : Decision.allow();
        };
        try (Rig rig = new Rig(folder, settings -> settings.policy(policy))) {
            SigningKey p256 = rig.client().createKey("p256", KeySpec.of(Scheme.DKLS, Curve.P256));
            SigningKey p384 = rig.client().createKey("p384", KeySpec.of(Scheme.DKLS, Curve.P384));

            Expect.error(ErrorCode.REFUSED, () -> p256.signDigest(APPENDED));
            Expect.error(ErrorCode.REFUSED, () -> p384.signDigest(DIGEST));
            Expect.error(ErrorCode.REFUSED, () -> p384.signDigest(ZEROS_FIRST));
            Expect.error(ErrorCode.REFUSED, () -> p256.signDigest(TEN_PLUS_P256));
            Expect.error(ErrorCode.REFUSED, () -> p384.signDigest(TEN_PLUS_P384));
            p384.signDigest(APPENDED);
            rig.client()
                    .createKey("ed", KeySpec.of(Scheme.FROST, Curve.ED25519))
                    .sign(Signing.MESSAGE);

            assertArrayEquals(DIGEST, seen.get(0));
            assertArrayEquals(ZEROS_FIRST, seen.get(1));
            assertArrayEquals(Hash.SHA512.newDigest().digest(Signing.MESSAGE), seen.get(6));
        }
    }

    @Test
    void auditSearch_findsTheRowsOfTheFirstRelease() throws IOException {
        try (Rig rig = Rig.released(folder)) {
            AuditQuery signed = AuditQuery.all().outcome("signed").key("dkls-P-256");
            AuditEntry old = rig.admin().audit(signed).get(0);

            byte[] longer = Arrays.copyOf(HexFormat.of().parseHex(old.digest()), 64);

            assertEquals(old, rig.admin().audit(signed.digest(longer)).get(0));
        }
    }

    private static List<String> found(Rig rig, AuditQuery query) {
        List<AuditEntry> entries = rig.admin().audit(query);
        return entries.stream().map(entry -> entry.key() + " " + entry.digest()).toList();
    }

    private static String row(String key, byte[] digest) {
        return key + " " + HexFormat.of().formatHex(digest);
    }

    private static BigInteger order(String curve) {
        return ECNamedCurveTable.getByName(curve).getN();
    }

    private static byte[] bytes(int length, BigInteger value) {
        return BigIntegers.asUnsignedByteArray(length, value);
    }
}
