package dev.halfkey.client.internal.format;

import dev.halfkey.Curve;
import dev.halfkey.internal.math.Point;
import java.util.Optional;

/** Takes a signature out of a file: binary, base64, hex, or what {@code sign --json} or {@code openssl -hex} prints. */
public final class SignatureFile {
    private static final int MAX_BYTES = 16 << 10;
    private static final String MEMBER = "signature";

    private SignatureFile() {}

    /** Returns a signature that has the shape of a DER, raw or recoverable one for the key. */
    public static byte[] read(byte[] file, Point key) {
        if (file.length > MAX_BYTES) {
            throw Refusals.bad("The file is too large to be a signature. Check the file name.");
        }
        String text = Text.decode(file);
        if (text.isBlank()) {
            throw Refusals.bad("The signature is empty. Check the file name.");
        }
        String value = Text.value(member(text).orElseGet(() -> text.replaceFirst("^[\\w-]+\\(.*\\)= ", "")));
        byte[] signature = Text.binary(value).orElse(file);
        Curve curve = key.group().curve();
        int raw = Verifier.rawLength(key);
        if (signature.length == raw
                || (curve.isEcdsa() && (Verifier.isRecoverable(key, signature) || Verifier.isStrictDer(signature)))) {
            return signature;
        }
        OtherForms.checkSignature(text);
        Optional<byte[]> solana = curve.isEcdsa() ? Optional.empty() : Base58.decode(value, raw);
        return solana.orElseThrow(() -> Refusals.bad(
                Text.isOddHex(value)
                        ? "The signature has an odd number of hex digits. Copy it again, with any leading zeros."
                        : "The signature has " + signature.length + " bytes, and one on " + curve + " has " + raw
                                + (curve.isEcdsa() ? ", one more with a recovery id, or is strict DER" : "")
                                + ". Give one whole signature, in binary, base64 or hex."));
    }

    private static Optional<String> member(String text) {
        if (!text.contains('"' + MEMBER + '"')) {
            return Optional.empty();
        }
        return JsonObjects.having(MEMBER, text).stream()
                .findFirst()
                .map(object -> object.get(MEMBER).get(0));
    }
}
