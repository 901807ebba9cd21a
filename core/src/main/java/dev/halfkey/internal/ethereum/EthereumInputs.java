package dev.halfkey.internal.ethereum;

import dev.halfkey.Curve;
import dev.halfkey.EthereumInput;
import dev.halfkey.Hash;
import dev.halfkey.SigningException;
import dev.halfkey.internal.algorithm.SigningInput;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the Ethereum input in a signing request. A request does not say what kind it holds: the hashed bytes alone
 * decide, so the same bytes cannot be presented as two different things.
 */
public final class EthereumInputs {
    private EthereumInputs() {}

    /** Decodes an input, unless it is not exactly something that an Ethereum account signs. */
    public static Optional<EthereumInput> of(Curve curve, SigningInput input) {
        ByteString hashed = input.message();
        if (curve != Curve.SECP256K1 || input.hash() != Hash.KECCAK256 || hashed == null) {
            return Optional.empty();
        }
        try {
            // Typed data is signed through its hashes. Without this comparison, any JSON could be shown for them.
            return decode(hashed, input.typedData())
                    .filter(found -> hashed.equals(ByteString.copyFrom(found.encoded())));
        } catch (SigningException undecodable) {
            return Optional.empty();
        }
    }

    private static Optional<EthereumInput> decode(ByteString hashed, @Nullable ByteString json) {
        if (hashed.startsWith(TypedData.PREFIX)) {
            return Optional.ofNullable(json)
                    .filter(ByteString::isValidUtf8)
                    .map(text -> EthereumInput.typedData(text.toStringUtf8()));
        }
        return Optional.of(Messages.find(hashed)
                .map(EthereumInput::message)
                .orElseGet(() -> EthereumInput.transaction(hashed.toByteArray())));
    }
}
