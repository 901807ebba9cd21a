package dev.halfkey.client.internal.format;

import dev.halfkey.SigningException;
import dev.halfkey.common.Passphrase;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.CharBuffer;
import java.text.Normalizer;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.misc.MiscObjectIdentifiers;
import org.bouncycastle.asn1.misc.ScryptParams;
import org.bouncycastle.asn1.pkcs.EncryptedPrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.KeyDerivationFunc;
import org.bouncycastle.asn1.pkcs.PBES2Parameters;
import org.bouncycastle.asn1.pkcs.PBKDF2Params;
import org.bouncycastle.asn1.pkcs.PKCS12PBEParams;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.crypto.Digest;
import org.bouncycastle.crypto.generators.PKCS5S2ParametersGenerator;
import org.bouncycastle.crypto.generators.SCrypt;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.crypto.util.CipherFactory;
import org.bouncycastle.crypto.util.DigestFactory;
import org.bouncycastle.openssl.bc.BcPEMDecryptorProvider;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.bc.BcPKCS12PBEInputDecryptorProviderBuilder;
import org.bouncycastle.util.Strings;

/** Opens encrypted private keys: PBES2 (RFC 8018), the triple DES of PKCS#12, and OpenSSL's older PEM encryption. */
final class Decryption {
    /** Decrypts and parses, since only a parse shows that a passphrase for CBC was right. */
    interface Attempt<T> {
        T run(char[] passphrase) throws IOException, OperatorCreationException, PKCSException;
    }

    static final long MAX_ITERATIONS = 10_000_000;
    static final long MAX_SCRYPT_BLOCKS = 1 << 21;

    /** AES and triple DES, in CBC mode. */
    private static final Map<String, Integer> KEY_BYTES = Map.of(
            "2.16.840.1.101.3.4.1.2", 16,
            "2.16.840.1.101.3.4.1.22", 24,
            "2.16.840.1.101.3.4.1.42", 32,
            "1.2.840.113549.3.7", 24);

    private static final Map<ASN1ObjectIdentifier, Supplier<Digest>> HASHES = Map.of(
            PKCSObjectIdentifiers.id_hmacWithSHA1, DigestFactory::createSHA1,
            PKCSObjectIdentifiers.id_hmacWithSHA224, DigestFactory::createSHA224,
            PKCSObjectIdentifiers.id_hmacWithSHA256, DigestFactory::createSHA256,
            PKCSObjectIdentifiers.id_hmacWithSHA384, DigestFactory::createSHA384,
            PKCSObjectIdentifiers.id_hmacWithSHA512, DigestFactory::createSHA512);

    private Decryption() {}

    static PrivateKeyInfo pkcs8(byte[] der, Supplier<char[]> passphrase) {
        EncryptedPrivateKeyInfo info = EncryptedPrivateKeyInfo.getInstance(der);
        AlgorithmIdentifier scheme = info.getEncryptionAlgorithm();
        if (scheme.getAlgorithm().equals(PKCSObjectIdentifiers.pbeWithSHAAnd3_KeyTripleDES_CBC)) {
            bounded(PKCS12PBEParams.getInstance(scheme.getParameters()).getIterations(), MAX_ITERATIONS);
            return with(
                    passphrase,
                    chars -> new PKCS8EncryptedPrivateKeyInfo(info)
                            .decryptPrivateKeyInfo(new BcPKCS12PBEInputDecryptorProviderBuilder().build(chars)));
        }
        if (!scheme.getAlgorithm().equals(PKCSObjectIdentifiers.id_PBES2)) {
            throw unsupported(scheme.getAlgorithm());
        }
        PBES2Parameters parameters = PBES2Parameters.getInstance(scheme.getParameters());
        AlgorithmIdentifier cipher =
                AlgorithmIdentifier.getInstance(parameters.getEncryptionScheme().toASN1Primitive());
        Integer keyBytes = KEY_BYTES.get(cipher.getAlgorithm().getId());
        if (keyBytes == null) {
            throw unsupported(cipher.getAlgorithm());
        }
        Function<byte[], KeyParameter> derivation = derivation(parameters.getKeyDerivationFunc(), keyBytes);
        return with(passphrase, chars -> {
            KeyParameter key = derivation.apply(Strings.toUTF8ByteArray(chars));
            ByteArrayOutputStream plain = new ByteArrayOutputStream();
            try (OutputStream out =
                    CipherFactory.createOutputStream(plain, CipherFactory.createContentCipher(false, key, cipher))) {
                out.write(info.getEncryptedData());
            }
            return PrivateKeyInfo.getInstance(plain.toByteArray());
        });
    }

    /** {@code header} is a cipher and an IV, as in {@code AES-256-CBC,00FF...}. */
    static ASN1Sequence sec1(byte[] encrypted, String header, Supplier<char[]> passphrase) {
        String cipher = header.substring(0, header.indexOf(',')).strip();
        byte[] iv = HexFormat.of()
                .parseHex(header.substring(header.indexOf(',') + 1).strip());
        if (!cipher.matches("(AES-(128|192|256)|DES|DES-EDE3)-CBC")) {
            throw unsupported(cipher);
        }
        return with(passphrase, chars -> {
            // OpenSSL hashes the UTF-8 bytes, and Bouncy Castle the low byte of each character.
            char[] bytes = Strings.asCharArray(Strings.toUTF8ByteArray(chars));
            return ASN1Sequence.getInstance(
                    new BcPEMDecryptorProvider(bytes).get(cipher).decrypt(encrypted, iv));
        });
    }

    /** Asks for the passphrase, and wipes it. Systems compose accents differently, so each Unicode form is tried. */
    static <T> T with(Supplier<char[]> passphrase, Attempt<T> attempt) {
        return Passphrase.lend(
                passphrase.get(),
                given -> tryWith(given, attempt)
                        .or(() -> otherForms(given)
                                .flatMap(form -> Passphrase.lend(form, chars -> tryWith(chars, attempt)).stream())
                                .findFirst())
                        .orElseThrow(Refusals::wrongPassphrase));
    }

    static KeyParameter pbkdf2(Digest hash, byte[] secret, byte[] salt, int iterations, int keyBytes) {
        PKCS5S2ParametersGenerator generator = new PKCS5S2ParametersGenerator(hash);
        generator.init(secret, salt, iterations);
        return (KeyParameter) generator.generateDerivedParameters(Byte.SIZE * keyBytes);
    }

    private static <T> Optional<T> tryWith(char[] passphrase, Attempt<T> attempt) {
        try {
            return Optional.of(attempt.run(passphrase));
        } catch (IOException | OperatorCreationException | PKCSException | RuntimeException e) {
            return Optional.empty();
        }
    }

    /** Normalizing leaves copies that cannot be wiped, so it is spared a passphrase in ASCII. */
    private static Stream<char[]> otherForms(char[] passphrase) {
        CharBuffer given = CharBuffer.wrap(passphrase);
        if (given.chars().allMatch(c -> c <= Byte.MAX_VALUE)) {
            return Stream.empty();
        }
        return Stream.of(Normalizer.Form.NFC, Normalizer.Form.NFD, Normalizer.Form.NFKC)
                .map(form -> Normalizer.normalize(given, form))
                .distinct()
                .filter(form -> !form.contentEquals(given))
                .map(String::toCharArray);
    }

    private static Function<byte[], KeyParameter> derivation(KeyDerivationFunc function, int keyBytes) {
        ASN1Encodable parameters = function.getParameters();
        if (function.getAlgorithm().equals(MiscObjectIdentifiers.id_scrypt)) {
            ScryptParams scrypt = ScryptParams.getInstance(parameters);
            BigInteger cost = scrypt.getCostParameter();
            BigInteger size = scrypt.getBlockSize();
            BigInteger lanes = scrypt.getParallelizationParameter();
            bounded(cost.multiply(size).multiply(lanes), MAX_SCRYPT_BLOCKS);
            return secret -> new KeyParameter(SCrypt.generate(
                    secret, scrypt.getSalt(), cost.intValue(), size.intValue(), lanes.intValue(), keyBytes));
        }
        if (!function.getAlgorithm().equals(PKCSObjectIdentifiers.id_PBKDF2)) {
            throw unsupported(function.getAlgorithm());
        }
        PBKDF2Params pbkdf2 = PBKDF2Params.getInstance(parameters);
        int iterations = bounded(pbkdf2.getIterationCount(), MAX_ITERATIONS);
        Supplier<Digest> hash = HASHES.get(pbkdf2.getPrf().getAlgorithm());
        if (hash == null) {
            throw unsupported(pbkdf2.getPrf().getAlgorithm());
        }
        return secret -> pbkdf2(hash.get(), secret, pbkdf2.getSalt(), iterations, keyBytes);
    }

    /** The cost is read before anything is authenticated, so a file must not be able to demand endless work. */
    private static int bounded(BigInteger cost, long most) {
        if (cost.signum() <= 0 || cost.compareTo(BigInteger.valueOf(most)) > 0) {
            throw unsupported("a cost over " + most);
        }
        return cost.intValue();
    }

    private static SigningException unsupported(Object what) {
        return Refusals.bad("The key's encryption (" + what + ") is not supported. Encrypt it again with 'openssl pkcs8"
                + " -topk8 -v2 aes-256-cbc'.");
    }
}
