package dev.halfkey.internal.ot.aes;

import static dev.halfkey.internal.ot.OtFixtures.item;
import static dev.halfkey.internal.ot.OtFixtures.seeded;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.halfkey.Curve;
import dev.halfkey.Scheme;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.ot.Bits;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.RawSignature;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.testing.Independent;
import dev.halfkey.testing.Keys;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class AesHashTest {
    private static final HexFormat HEX = HexFormat.of();

    private final SecureRandom random = seeded(1);

    private static List<Permutation> both(byte[] key) {
        return List.of(new BitslicedAes(key), new JdkAes(key));
    }

    private static byte[] ecb(byte[] key, byte[] blocks) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/ECB/NoPadding");
        cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, "AES"));
        return cipher.doFinal(blocks);
    }

    @Test
    void apply_exampleOfFips197_givesItsPlaintext() {
        for (Permutation pi : both(HEX.parseHex("000102030405060708090a0b0c0d0e0f"))) {
            byte[] output = new byte[64];
            pi.apply(HEX.parseHex("69c4e0d86a7b0430d8cdb78070b4c55a".repeat(4)), output, 64);
            assertEquals("00112233445566778899aabbccddeeff".repeat(4), HEX.formatHex(output));
        }
    }

    @Test
    void apply_severalCallsUnderManyKeys_matchesEcb() throws GeneralSecurityException {
        for (int i = 0; i < 20; i++) {
            byte[] key = Bits.random(random, 128);
            for (Permutation pi : both(key)) {
                for (int length : new int[] {64, 1024, 192}) {
                    byte[] input = Bits.random(random, 8 * length);
                    byte[] output = new byte[length];
                    pi.apply(input, output, length);
                    assertArrayEquals(ecb(key, input), output);
                }
                pi.close();
            }
        }
    }

    @Test
    void apply_twoKeysOpenOnOneThread_keepsThemApart() throws GeneralSecurityException {
        byte[] key = Bits.random(random, 128);
        JdkAes closed = new JdkAes(key);
        closed.close();
        JdkAes first = new JdkAes(key);
        closed.close();
        JdkAes second = new JdkAes(new byte[16]);
        second.warmUp();
        first.isHardwareBacked();

        byte[] input = Bits.random(random, 512);
        byte[] output = new byte[64];
        first.apply(input, output, 64);
        assertArrayEquals(ecb(key, input), output);
        assertThrows(NullPointerException.class, () -> closed.apply(input, output, 64));
    }

    @Test
    void hash_onEitherAes_isTmmo() throws GeneralSecurityException {
        byte[] key = Bits.random(random, 128);
        byte[] inputs = Bits.random(random, 5 * 128);
        ByteBuffer expected = ByteBuffer.allocate(4 * 48);
        for (int i = 0; i < 4; i++) {
            byte[] inner = ecb(key, item(inputs, 1 + i, 16).toByteArray());
            for (int c = 0; c < 3; c++) {
                byte[] block = ByteBuffer.allocate(16)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(700 + i)
                        .putLong(c)
                        .array();
                Bits.xorIf(Bits.ALL, inner, 0, block, 0, 16);
                block = ecb(key, block);
                Bits.xorIf(Bits.ALL, inner, 0, block, 0, 16);
                expected.put(block);
            }
        }
        for (AesHash hash : List.of(
                new AesHash(new BitslicedAes(key), 4, 48),
                new AesHash(new JdkAes(key), 4, 48),
                AesHash.keyed(key, 4, 48))) {
            byte[] outputs = new byte[4 * 48];
            hash.hash(700, inputs, 16, outputs);
            assertArrayEquals(expected.array(), outputs);
        }
    }

    @Test
    void hash_equalInputs_repeatsNoBlock() {
        byte[] outputs = new byte[64 * 96];
        AesHash.keyed(new byte[16], 64, 96).hash(0, new byte[64 * 16], 0, outputs);
        assertEquals(
                384,
                IntStream.range(0, 384)
                        .mapToObj(i -> item(outputs, i, 16))
                        .distinct()
                        .count());
    }

    @Test
    void choose_followsTheProbe() {
        assertInstanceOf(JdkAes.class, AesHash.choose(new byte[16], jdk -> true));
        assertInstanceOf(BitslicedAes.class, AesHash.choose(new byte[16], jdk -> false));
    }

    @Test
    void choose_propertySet_isBitslicedWhateverTheProbeSaysAndSigns() throws Abort {
        System.setProperty("halfkey.bitslicedAes", "true");
        try {
            assertInstanceOf(BitslicedAes.class, AesHash.choose(new byte[16], jdk -> true));

            Simulation key = Keys.shared(Suites.of(Scheme.DKLS), Curve.P256);
            SignRequest request = key.request(new byte[1]);
            RawSignature signature = key.sign(request);
            Independent.assertValid(
                    Curve.P256,
                    request.key().publicKey().encode(),
                    request.input().toByteArray(),
                    signature.raw(),
                    signature.recoveryId());
        } finally {
            System.clearProperty("halfkey.bitslicedAes");
        }
    }
}
