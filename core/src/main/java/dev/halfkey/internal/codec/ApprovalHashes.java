package dev.halfkey.internal.codec;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.math.Group;
import dev.halfkey.proto.wire.ApprovalSubject;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.HexFormat;

/** The hashes that a server and an approver each compute for themselves. */
public final class ApprovalHashes {
    /** The length of an id. A shorter one would let a client find two inputs that share an approval. */
    public static final int ID_BYTES = 32;

    private ApprovalHashes() {}

    /** Returns the id of a request. */
    public static ByteString id(ApprovalSubject subject) {
        return ByteString.copyFrom(tagged("approval/id")
                .add(subject.getClient())
                .add(subject.getOwner())
                .add(subject.getKeyName())
                .add(subject.getKeyId())
                .add(subject.getAlgorithm())
                .add(subject.getCurve())
                .add(subject.getPath())
                .add(subject.getPublicKey())
                .add(subject.getHash())
                .add(subject.getDigest())
                .add(subject.hasMessage() ? 1 : 0)
                .add(subject.getMessage())
                .add(subject.getTypedData())
                .add(subject.hasTaprootRoot() ? 1 : 0)
                .add(subject.getTaprootRoot())
                .digest());
    }

    /**
     * Returns what all of a client's requests for one signature have in common. The public key stands for the key, the
     * path and any Taproot tweak.
     */
    public static ByteString signatureId(ApprovalSubject subject, ByteString signedValue) {
        return ByteString.copyFrom(tagged("approval/signature")
                .add(subject.getClient())
                .add(subject.getPublicKey())
                .add(signedValue)
                .digest());
    }

    /** Returns what an approver signs. It is worthless at another server, and once the request is opened again. */
    public static byte[] statement(ByteString id, Pin server, ByteString nonce, long expiresMillis, boolean approve) {
        return tagged(approve ? "approval/approve" : "approval/deny")
                .add(id)
                .add(server.bytes())
                .add(nonce)
                .addLong(expiresMillis)
                .digest();
    }

    /** Returns an id as people see it. */
    public static String text(ByteString id) {
        return HexFormat.of().formatHex(id.toByteArray());
    }

    /** Reads an id as people pass it on. */
    public static ByteString parse(String text) {
        String id = text.strip();
        if (id.length() != 2 * ID_BYTES || !id.chars().allMatch(HexFormat::isHexDigit)) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT, "The id of a request is 64 hex digits. Copy the whole of it.");
        }
        return ByteString.copyFrom(HexFormat.of().parseHex(id));
    }

    /** The group only selects SHA-256, whatever the curve of the key. */
    private static Fields tagged(String tag) {
        return Fields.tagged(Group.of(Curve.P256), tag);
    }
}
