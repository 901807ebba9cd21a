package dev.halfkey.cli.openpgp;

import dev.halfkey.Hash;
import dev.halfkey.SignatureValue;
import dev.halfkey.SigningException;
import dev.halfkey.cli.remote.Payload;
import dev.halfkey.cli.remote.Signer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HexFormat;
import java.util.function.Consumer;
import org.bouncycastle.openpgp.PGPException;
import org.bouncycastle.openpgp.PGPSignature;
import org.jspecify.annotations.Nullable;

/** Makes detached signatures on binary data, which is hashed as it is. */
public final class DetachedSigner {
    /** A signature as a packet and as text, the key's answer, and the words after gpg's {@code SIG_CREATED}. */
    public record Signature(byte[] packet, byte[] armored, SignatureValue value, String status) {}

    private final OpenPgpKey key;
    private final Signer signer;
    private final Hash hash;
    private final PendingTimes times;

    /** Signs with this key, and dates a signature that needed approval by its first request. */
    public DetachedSigner(OpenPgpKey key, PendingTimes times) {
        this.key = key;
        this.signer = key.signer();
        this.hash = signer.curve().defaultHash();
        this.times = times;
    }

    /**
     * Signs the rest of a stream.
     *
     * @param onPending what to tell before waiting for an approval, or null to fail instead
     */
    public Signature sign(InputStream in, @Nullable Consumer<SigningException> onPending) throws IOException {
        MessageDigest data = hash.newDigest();
        in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), data));
        String input = nameOf(data);
        Instant time = times.timeFor(input);
        PacketSigner packets = new PacketSigner(
                key,
                PGPSignature.BINARY_DOCUMENT,
                data,
                (payload, suffix) -> new Attempt(input, time, suffix).sign(payload, onPending));
        try {
            byte[] packet = packets.generator(key.facts(time)).generate().getEncoded();
            String status = "D " + packets.getKeyAlgorithm() + " " + packets.getHashAlgorithm() + " 00 "
                    + time.getEpochSecond() + " " + key.fingerprint();
            return new Signature(packet, Armor.of(packet), packets.value(), status);
        } catch (PGPException e) {
            throw new IllegalStateException("Cannot encode a signature", e);
        }
    }

    /** Names the pair of this key and the data, and leaves the hash's state as it is. */
    private String nameOf(MessageDigest data) {
        try {
            MessageDigest copy = (MessageDigest) data.clone();
            return HexFormat.of().formatHex(copy.digest(key.fingerprint().getBytes(StandardCharsets.US_ASCII)));
        } catch (CloneNotSupportedException e) {
            throw new IllegalStateException("This Java runtime cannot copy the state of " + hash, e);
        }
    }

    /** One request for a signature, whose time is kept if it needs approval. */
    private final class Attempt {
        private final String input;
        private final Instant time;
        private final byte[] suffix;

        Attempt(String input, Instant time, byte[] suffix) {
            this.input = input;
            this.time = time;
            this.suffix = suffix;
        }

        SignatureValue sign(Payload payload, @Nullable Consumer<SigningException> onPending) {
            if (onPending != null) {
                return signer.signWhenApproved(payload, pending -> onPending.accept(keep(pending)));
            }
            try {
                return signer.sign(payload);
            } catch (SigningException e) {
                throw e.approvalId().isPresent() ? keep(e) : e;
            }
        }

        /** An approver cannot compute the digest without the suffix. */
        private SigningException keep(SigningException pending) {
            String message = pending.getMessage() + " Its digest is the " + hash + " of the data and then the bytes "
                    + HexFormat.of().formatHex(suffix) + ".";
            if (!times.keep(input, time)) {
                message += " They hold the time, which no private cache folder could keep, so only a run that waits"
                        + " can sign.";
            }
            return SigningException.approvalPending(pending.approvalId().orElseThrow(), message, pending);
        }
    }
}
