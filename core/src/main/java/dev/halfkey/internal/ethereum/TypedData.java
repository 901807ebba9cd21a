package dev.halfkey.internal.ethereum;

import static dev.halfkey.internal.ethereum.TypedJson.malformed;

import dev.halfkey.internal.ethereum.Primitives.Encoded;
import dev.halfkey.shaded.protobuf.ByteString;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.bouncycastle.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Encodes typed data as EIP-712 does. One walk yields both the hash and the fields, so the two cannot differ. */
public final class TypedData {
    static final String KIND = "typed_data";

    /** The domain's hash and the message's hash follow it. */
    static final ByteString PREFIX = ByteString.fromHex("1901");

    private static final String DOMAIN = "EIP712Domain";

    private final StructTypes types;

    private TypedData(StructTypes types) {
        this.types = types;
    }

    /** Encodes the JSON that {@code eth_signTypedData_v4} takes, or says why it cannot. */
    public static Decoded encode(String json) {
        Values.checkSize("typed data", json.getBytes(StandardCharsets.UTF_8).length);
        Map<?, ?> parts =
                TypedJson.object(TypedJson.parse(json), "it", List.of("types", "primaryType", "domain", "message"));
        StructTypes types = new StructTypes(parts.get("types"));
        // Wallets disagree on what to hash if the domain's type is left out, or is the primary type.
        if (!types.isStruct(DOMAIN)) {
            throw malformed("types does not declare " + DOMAIN);
        }
        String primaryType = TypedJson.string(parts.get("primaryType"), "primaryType");
        if (!types.isStruct(primaryType) || primaryType.equals(DOMAIN)) {
            throw malformed("primaryType does not name a declared type other than " + DOMAIN);
        }
        TypedData encoder = new TypedData(types);
        Encoded domain = encoder.struct(DOMAIN, parts.get("domain"), "domain");
        Encoded message = encoder.struct(primaryType, parts.get("message"), "message");

        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("kind", KIND);
        Object chainId = ((Map<?, ?>) domain.value).get("chainId");
        if (chainId instanceof BigInteger id && id.signum() >= 0) {
            fields.put("chain_id", id);
        } else if (chainId != null) {
            throw malformed("domain.chainId is not an unsigned integer");
        }
        fields.put("primary_type", primaryType);
        fields.put("domain", domain.value);
        fields.put("message", message.value);
        return Decoded.of(Arrays.concatenate(PREFIX.toByteArray(), domain.word, message.word), fields);
    }

    /** Each call goes one level into the JSON, whose depth is bounded, so a recursive type cannot run away. */
    private Encoded value(String type, @Nullable Object json, String place) {
        if (type.endsWith("]")) {
            return array(type, json, place);
        }
        return types.isStruct(type) ? struct(type, json, place) : Primitives.encode(type, json, place);
    }

    /** EIP-712's hashStruct: the type's hash, and then a word for each member in the order of the declaration. */
    private Encoded struct(String type, @Nullable Object json, String place) {
        Map<String, String> members = types.members(type);
        Map<?, ?> object = TypedJson.object(json, place, members.keySet());
        MessageDigest hash = Keccak.newDigest();
        hash.update(types.typeHash(type));
        Map<String, Object> values = new LinkedHashMap<>();
        members.forEach((name, memberType) -> {
            Encoded member = value(memberType, object.get(name), place + "." + name);
            hash.update(member.word);
            values.put(name, member.value);
        });
        return new Encoded(Collections.unmodifiableMap(values), hash.digest());
    }

    /** The last dimension is the outermost: {@code bool[2][3]} is three arrays of two. */
    private Encoded array(String type, @Nullable Object json, String place) {
        List<?> elements = TypedJson.array(json, place);
        int bracket = type.lastIndexOf('[');
        String length = type.substring(bracket + 1, type.length() - 1);
        if (!length.isEmpty() && Integer.parseInt(length) != elements.size()) {
            throw malformed(place + " has " + elements.size() + " elements instead of " + length);
        }
        MessageDigest hash = Keccak.newDigest();
        List<Object> values = new ArrayList<>();
        for (Object item : elements) {
            Encoded element = value(type.substring(0, bracket), item, place + "[" + values.size() + "]");
            hash.update(element.word);
            values.add(element.value);
        }
        return new Encoded(List.copyOf(values), hash.digest());
    }
}
