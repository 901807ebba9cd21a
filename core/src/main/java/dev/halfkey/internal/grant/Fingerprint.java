package dev.halfkey.internal.grant;

import dev.halfkey.ErrorCode;
import dev.halfkey.Hash;
import dev.halfkey.SigningException;
import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.protocol.Share;
import java.util.HexFormat;
import java.util.Locale;

/** What a user compares before accepting a key: 64 hex digits that stay the same in every sharing and generation. */
public final class Fingerprint {
    private Fingerprint() {}

    /** Covers the chain code too, or a server could make a user derive other child keys than the owner does. */
    public static String of(Share share) {
        Fields fields = Fields.tagged(share.publicKey().group(), "key fingerprint")
                .add(share.publicKey().group().curve().name())
                .add(share.publicKey())
                .add(share.chainCode());
        return HexFormat.of().formatHex(Hash.SHA256.newDigest().digest(fields.preimage()));
    }

    /** Returns a fingerprint that a person gave, in the form that {@link #of} writes. */
    public static String parse(String text) {
        String digits = text.strip().toLowerCase(Locale.ROOT);
        if (!digits.matches("[0-9a-f]{64}")) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT, "A key's fingerprint is 64 hex digits. Get it from the key's owner.");
        }
        return digits;
    }
}
