package dev.halfkey.jca;

import dev.halfkey.Hash;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.algorithm.EcdsaAlgorithm;
import dev.halfkey.internal.algorithm.Ed25519Algorithm;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The provider named {@code Halfkey}: a KeyStore of that type over a home, and ECDSA and Ed25519 signatures with its
 * keys. It works in last place, and leaves other keys to other providers.
 *
 * <pre>{@code
 * Security.addProvider(new HalfkeyProvider());
 * KeyStore store = KeyStore.getInstance("Halfkey");
 * store.load(null, passphrase);
 * PrivateKey key = (PrivateKey) store.getKey("release", null);
 * }</pre>
 *
 * <p>A failure that comes from Halfkey has a {@link dev.halfkey.SigningException} among its causes.
 */
public final class HalfkeyProvider extends Provider {
    private static final long serialVersionUID = 1L;
    private static final String NAME = "Halfkey";

    /** Creates a provider over {@link dev.halfkey.client.SigningClient#defaultHome}. */
    public HalfkeyProvider() {
        this(Settings.parse(""));
    }

    private HalfkeyProvider(Settings settings) {
        super(NAME, "1", "Halfkey: signatures from a key that never exists whole");
        KeyMaker maker = new KeyMaker(settings);
        offer("KeyStore", NAME, List.of(), HomeKeyStore.class, () -> new HomeKeyStore(settings, maker));
        offerEcdsa("NONE", null);
        Hash.values().forEach(hash -> offerEcdsa(hash.name().replace("-", ""), hash));
        List<String> ed25519 =
                aliasesOf(Ed25519Algorithm.INSTANCE.oid(Hash.SHA512).orElseThrow());
        offer("Signature", "Ed25519", ed25519, Ed25519Signature.class, Ed25519Signature::new);
        offer("Signature", "EdDSA", List.of(), Ed25519Signature.class, Ed25519Signature::new);
        // Offered unasked, a generator could be picked for TLS key exchange, which a split key cannot do.
        if (settings.generates()) {
            offer("KeyPairGenerator", "EC", List.of(), Generator.class, () -> new Generator(maker, true));
            offer("KeyPairGenerator", "Ed25519", ed25519, Generator.class, () -> new Generator(maker, false));
            offer("KeyPairGenerator", "EdDSA", List.of(), Generator.class, () -> new Generator(maker, false));
        }
    }

    /**
     * Returns a key, derived or not, as a private key that this provider signs with. It works for as long as the key's
     * client is open, and needs no KeyStore.
     */
    public static PrivateKey privateKey(SigningKey key) {
        return SplitKey.of(key, null);
    }

    /**
     * Returns a new provider with other settings.
     *
     * @param argument a home folder, or nothing for the default, then any of these, each after a comma: {@code
     *     timeout=SECONDS} for each operation; {@code proxy=HOST:PORT} for an HTTP proxy;
     *     {@code messages} to send whole messages for the server's policy to read;
     *     {@code import} to let the KeyStore split whole keys; {@code generate} to offer a KeyPairGenerator, or {@code
     *     generate=NAME} to name its key too; {@code scheme=SCHEME} for ECDSA keys made in those two ways
     * @throws java.security.InvalidParameterException if a setting is wrong
     */
    @Override
    public Provider configure(String argument) {
        return new HalfkeyProvider(Settings.parse(argument));
    }

    private void offerEcdsa(String prefix, @Nullable Hash hash) {
        String name = prefix + "withECDSA";
        List<String> aliases = hash == null
                ? List.of()
                : EcdsaAlgorithm.INSTANCE
                        .oid(hash)
                        .map(HalfkeyProvider::aliasesOf)
                        .orElse(List.of());
        offer("Signature", name, aliases, EcdsaSignature.class, () -> new EcdsaSignature(hash, false));
        offer(
                "Signature",
                name + "inP1363Format",
                List.of(),
                EcdsaSignature.class,
                () -> new EcdsaSignature(hash, true));
    }

    private static List<String> aliasesOf(String oid) {
        return List.of(oid, "OID." + oid);
    }

    private <T> void offer(String type, String algorithm, List<String> aliases, Class<T> spi, Supplier<T> factory) {
        putService(new Service(this, type, algorithm, spi.getName(), aliases, Map.of()) {
            @Override
            public Object newInstance(@Nullable Object unused) {
                return factory.get();
            }

            @Override
            public boolean supportsParameter(@Nullable Object key) {
                // Our own key's refusals are the ones worth reading, and a foreign key's are not.
                return key instanceof SplitKey || key instanceof PublicKey;
            }
        });
    }
}
