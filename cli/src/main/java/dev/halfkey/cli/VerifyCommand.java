package dev.halfkey.cli;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.SigningException;
import dev.halfkey.client.Preflight;
import dev.halfkey.client.VerifyingKey;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.algorithm.Algorithm;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Check anyone's signature, offline.",
            "It needs no home. It exits with 0 if the signature verifies, and 1 if not."
        },
        footer = "  halfkey verify app.tar.gz --pubkey release.pem --signature app.sig")
final class VerifyCommand extends Subcommand {
    private static final int DOES_NOT_VERIFY = 1;
    private static final int MAX_ED25519_BYTES = 256 << 20;
    private static final int MAX_HELD_BYTES = 1 << 20;

    @Parameters(arity = "0..1", paramLabel = "FILE", description = "What was signed; - is standard input.")
    @Nullable
    String file;

    @Option(
            names = "--pubkey",
            paramLabel = "FILE",
            required = true,
            description = "A public key or certificate: PEM, DER, JWK, SSH, hex or xpub.")
    String pubkey = "";

    @Option(
            names = "--signature",
            paramLabel = "FILE",
            required = true,
            description = "DER, raw or recoverable, in binary, base64 or hex.")
    String signature = "";

    @Mixin
    DigestOptions input = new DigestOptions();

    @Option(
            names = "--curve",
            paramLabel = "CURVE",
            completionCandidates = Choices.Curves.class,
            description = "The curve that the key must be on.")
    @Nullable
    Curve curve;

    @Option(names = "--path", paramLabel = "PATH", description = "Verify under a child of an xpub, such as m/0/7.")
    String path = "m";

    /** The file, if it is small enough to be tried as a wallet's signed message too. */
    private byte @Nullable [] held;

    @Override
    int run(Terminal terminal) {
        byte[] digest = input.digest(file != null);
        Preflight.checkPath(path);
        List<VerifyingKey> keys = keys(Streams.readSmall(pubkey, terminal));
        byte[] signed = Streams.readSmall(signature, terminal);
        Predicate<VerifyingKey> check = digest == null
                ? onFile(String.valueOf(file), keys.get(0).curve(), signed, terminal)
                : key -> key.verifyDigest(digest, signed);
        for (VerifyingKey key : keys) {
            if (check.test(key)) {
                if (keys.size() > 1) {
                    terminal.note("The key's point lies on two curves. The signature is on " + key.curve() + ".");
                }
                terminal.result("Verified OK");
                return 0;
            }
        }
        String advice = Optional.ofNullable(held)
                .flatMap(message -> keys.stream()
                        .flatMap(key -> WalletMessages.describe(key, message, signed).stream())
                        .findFirst())
                .orElse("Check the file, the key and the hash.");
        terminal.note("halfkey: The signature does not verify. " + advice);
        return DOES_NOT_VERIFY;
    }

    /**
     * Half of all compressed points of P-256 are points of secp256k1 too. Trying both is safe, since nobody knows the
     * private key on the curve that the point was not made for.
     */
    private List<VerifyingKey> keys(byte[] content) {
        try {
            return List.of(VerifyingKey.read(content, curve).derive(path));
        } catch (SigningException refusal) {
            List<VerifyingKey> both = new ArrayList<>();
            try {
                for (Curve candidate : curve == null ? List.of(Curve.P256, Curve.SECP256K1) : List.of(curve)) {
                    both.add(VerifyingKey.read(content, candidate).derive(path));
                }
                return both;
            } catch (SigningException e) {
                throw Streams.about(pubkey, refusal);
            }
        }
    }

    private Predicate<VerifyingKey> onFile(String name, Curve on, byte[] signed, Terminal terminal) {
        Algorithm algorithm = Suites.usualFor(on).algorithm();
        Hash hash = input.hashFor(algorithm, on);
        if (!algorithm.signsDigests()) {
            byte[] message = Streams.read(
                    name, terminal, MAX_ED25519_BYTES, "the limit for an Ed25519 message. Use another verifier.");
            return key -> key.verify(message, signed);
        }
        MessageDigest hasher = hash.newDigest();
        try (InputStream message = Streams.open(name, terminal)) {
            byte[] start = message.readNBytes(MAX_HELD_BYTES);
            held = start.length < MAX_HELD_BYTES ? start : null;
            hasher.update(start);
            message.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), hasher));
        } catch (IOException e) {
            throw Streams.failure("read", name, e);
        }
        byte[] digest = hasher.digest();
        return key -> key.verifyDigest(digest, signed);
    }
}
