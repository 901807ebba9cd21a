package dev.halfkey.e2e;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.KeySpec;
import dev.halfkey.Scheme;
import dev.halfkey.client.SigningKey;
import dev.halfkey.server.AuditEntry;
import dev.halfkey.server.AuditQuery;
import dev.halfkey.server.testing.Backend;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.bouncycastle.asn1.x9.ECNamedCurveTable;
import org.bouncycastle.util.BigIntegers;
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
