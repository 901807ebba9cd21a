package dev.halfkey.server.internal.policy;

import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the fields of a decoded Ethereum input into the values of variables, as {@link Facts#value} returns them. */
final class EthereumFacts {
    /** The values of {@code eth.kind}. */
    static final List<String> KINDS = List.of("transfer", "erc20", "call", "create", "message", "typed_data");

    /** The values of {@code erc20.method}. */
    static final List<String> METHODS = List.of("transfer", "approve", "transferFrom");

    /** Each element of an array repeats the path to it, so long paths would multiply the size of the input. */
    private static final int MAX_PATH = 256;

    private final Map<String, Object> fields;

    /** Takes the decoded fields, of which there are none if the input could not be decoded. */
    EthereumFacts(Map<String, Object> fields) {
        this.fields = fields;
    }

    Optional<Object> value(Variable variable) {
        if (fields.isEmpty()) {
            return Facts.HIDDEN;
        }
        String kind = kind();
        return switch (variable) {
            case ETH_KIND -> Optional.of(kind);
            case ETH_CHAIN -> kind.equals("message") ? Optional.empty() : chain();
            case ETH_TO -> field(fields.get("to"));
            case ETH_VALUE -> field(fields.get("value"));
            case ETH_FEE -> field(fields.get("max_fee"));
            case ETH_DATA -> field(fields.get("data"));
            case ETH_TEXT ->
                kind.equals("message") && !fields.containsKey("text") ? Facts.HIDDEN : field(fields.get("text"));
            case ERC20_METHOD -> token("method");
            case ERC20_TO -> token("to");
            case ERC20_AMOUNT -> token("amount");
            case TYPED_TYPE -> field(fields.get("primary_type"));
            case TYPED_TEXT -> kind.equals("typed_data") ? typed(false) : Optional.empty();
            case TYPED_NUMBER -> kind.equals("typed_data") ? typed(true) : Optional.empty();
            default -> throw new IllegalArgumentException(variable.toString());
        };
    }

    private String kind() {
        String kind = String.valueOf(fields.get("kind"));
        if (!kind.equals("transaction")) {
            return kind;
        }
        if (!fields.containsKey("to")) {
            return "create";
        }
        if (fields.containsKey("erc20")) {
            return "erc20";
        }
        return "0x".equals(fields.get("data")) ? "transfer" : "call";
    }

    /** What names no chain is valid on every chain, so it must not slip past a rule about one. */
    private Optional<Object> chain() {
        return fields.get("chain_id") instanceof BigInteger id && id.bitLength() < Long.SIZE
                ? Optional.of(id.longValueExact())
                : Facts.HIDDEN;
    }

    /** A call that is not understood may move tokens all the same. */
    private Optional<Object> token(String name) {
        if (fields.get("erc20") instanceof Map<?, ?> call) {
            return field(call.get(name));
        }
        return kind().equals("call") ? Facts.HIDDEN : Optional.empty();
    }

    private Optional<Object> typed(boolean numbers) {
        Map<String, Object> leaves = new HashMap<>();
        if (!flatten("domain", fields.get("domain"), leaves) || !flatten("message", fields.get("message"), leaves)) {
            return Facts.HIDDEN;
        }
        leaves.values().removeIf(leaf -> leaf instanceof Amount != numbers);
        return Optional.of(leaves);
    }

    /** Adds the leaves under paths such as {@code message.items.0.amount}, and tells whether each has its own. */
    private static boolean flatten(String path, @Nullable Object value, Map<String, Object> leaves) {
        if (path.length() > MAX_PATH) {
            return false;
        }
        if (value instanceof Map<?, ?> struct) {
            return struct.entrySet().stream()
                    .allMatch(member -> flatten(path + "." + member.getKey(), member.getValue(), leaves));
        }
        if (value instanceof List<?> array) {
            for (int i = 0; i < array.size(); i++) {
                if (!flatten(path + "." + i, array.get(i), leaves)) {
                    return false;
                }
            }
            return true;
        }
        return field(value).map(leaf -> leaves.put(path, leaf) == null).orElse(true);
    }

    private static Optional<Object> field(@Nullable Object value) {
        return Optional.ofNullable(value)
                .map(present -> present instanceof BigInteger number ? new Amount(number) : present.toString());
    }
}
