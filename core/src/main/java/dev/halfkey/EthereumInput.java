package dev.halfkey;

import dev.halfkey.internal.ethereum.Decoded;
import dev.halfkey.internal.ethereum.Description;
import dev.halfkey.internal.ethereum.Messages;
import dev.halfkey.internal.ethereum.Transactions;
import dev.halfkey.internal.ethereum.TypedData;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A transaction, a message or typed data for an Ethereum account to sign, strictly decoded. It is immutable.
 *
 * <p>The factories take at most 256 KiB. They throw {@link SigningException} with {@link ErrorCode#BAD_INPUT} and the
 * cause for anything that they cannot decode.
 */
public final class EthereumInput {
    private final Decoded decoded;
    private final @Nullable String json;

    private EthereumInput(Decoded decoded, @Nullable String json) {
        this.decoded = decoded;
        this.json = json;
    }

    /** Decodes an unsigned legacy, EIP-2930 or EIP-1559 transaction, from the bytes that are hashed to sign it. */
    public static EthereumInput transaction(byte[] unsigned) {
        return new EthereumInput(Transactions.decode(unsigned.clone()), null);
    }

    /** Takes a message as {@code personal_sign} does, and adds the prefix of EIP-191 to it. */
    public static EthereumInput message(byte[] message) {
        return new EthereumInput(Messages.encode(message.clone()), null);
    }

    /** Decodes EIP-712 data, from the JSON that {@code eth_signTypedData_v4} takes. */
    public static EthereumInput typedData(String json) {
        return new EthereumInput(TypedData.encode(json), json);
    }

    /**
     * Returns what is signed. A field that does not apply is absent, and later releases may add fields.
     *
     * <p>Numbers are {@link java.math.BigInteger}s, and amounts of ether are in wei. Addresses and bytes are strings of
     * {@code 0x} and lower-case digits. The other values are strings, booleans, lists and maps.
     *
     * <ul>
     *   <li>Always {@code kind}: {@code "transaction"}, {@code "message"} or {@code "typed_data"}.
     *   <li>{@code chain_id}, unless the signature is not bound to a chain.
     *   <li>Of a transaction: {@code type}, {@code nonce}, {@code to} (unless it creates a contract), {@code value},
     *       {@code data}, {@code gas}, {@code max_fee_per_gas}, {@code max_priority_fee_per_gas} (for type 2), {@code
     *       max_fee} and {@code access_list}. A token call adds {@code erc20}, a map of {@code method}, {@code to},
     *       {@code amount} and, for {@code transferFrom}, {@code from}.
     *   <li>Of a message: {@code data}, and {@code text} if it is UTF-8.
     *   <li>Of typed data: {@code primary_type}, and the maps {@code domain} and {@code message}.
     * </ul>
     */
    public Map<String, Object> fields() {
        return decoded.fields();
    }

    /** Returns the bytes whose {@link Hash#KECCAK256} digest is signed. */
    public byte[] encoded() {
        return decoded.encoded().toByteArray();
    }

    /** Returns the JSON of typed data as it was given. Its layout and unused types are not signed. */
    public Optional<String> json() {
        return Optional.ofNullable(json);
    }

    /** Describes the fields for a person, in at most 23 lines of 76 ASCII characters. The wording may change. */
    public String describe() {
        return Description.of(fields());
    }
}
