package dev.halfkey.internal.ethereum;

import static dev.halfkey.internal.ethereum.TypedJson.malformed;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The struct types that some typed data declares.
 *
 * <p>A type is signed as text such as {@code Mail(address to,string contents)}. If a name could hold a comma, a space
 * or a bracket, or a struct could be called {@code address}, two declarations could share that text and so a signature.
 */
final class StructTypes {
    private static final int MAX_TYPES = 64;

    /** An identifier. Some applications put a colon in the names of their types, which makes nothing ambiguous. */
    private static final String NAME = "[A-Za-z_$][A-Za-z0-9_$:]{0,63}";

    private static final Pattern MEMBER_NAME = Pattern.compile(NAME);
    private static final Pattern STRUCT_NAME =
            Pattern.compile("(?!(?:address|bool|string|(?:bytes|u?int)\\d*)$)" + NAME);
    private static final Pattern MEMBER_TYPE = Pattern.compile(NAME + "(?:\\[(?:[1-9]\\d{0,5})?]){0,32}");

    /** For each struct, the types of its members by name and in order. */
    private final Map<String, Map<String, String>> structs = new HashMap<>();

    private final Map<String, byte[]> hashes = new HashMap<>();

    StructTypes(@Nullable Object json) {
        Map<?, ?> declarations = TypedJson.object(json, "types");
        if (declarations.size() > MAX_TYPES) {
            throw malformed("it has more than " + MAX_TYPES + " types");
        }
        declarations.forEach((key, members) -> {
            String name = matching(STRUCT_NAME, key, "types", "a name for a struct");
            structs.put(name, readMembers(members, "types." + name));
        });
        structs.forEach((name, members) -> members.values().forEach(type -> {
            if (!isStruct(base(type)) && !Primitives.isPrimitive(base(type))) {
                throw malformed("types." + name + " uses the unknown type " + base(type));
            }
        }));
    }

    boolean isStruct(String type) {
        return structs.containsKey(type);
    }

    Map<String, String> members(String struct) {
        return Objects.requireNonNull(structs.get(struct));
    }

    /** Returns EIP-712's typeHash, of the struct and then all others that it reaches, in the order of their names. */
    byte[] typeHash(String struct) {
        return hashes.computeIfAbsent(struct, name -> {
            Set<String> reached = new TreeSet<>();
            collect(name, reached);
            reached.remove(name);
            String others = reached.stream().map(this::declaration).collect(Collectors.joining());
            return Keccak.of((declaration(name) + others).getBytes(StandardCharsets.US_ASCII));
        });
    }

    private void collect(String type, Set<String> reached) {
        if (isStruct(type) && reached.add(type)) {
            members(type).values().forEach(member -> collect(base(member), reached));
        }
    }

    private String declaration(String struct) {
        return members(struct).entrySet().stream()
                .map(member -> member.getValue() + " " + member.getKey())
                .collect(Collectors.joining(",", struct + "(", ")"));
    }

    private static Map<String, String> readMembers(@Nullable Object json, String place) {
        Map<String, String> members = new LinkedHashMap<>();
        for (Object element : TypedJson.array(json, place)) {
            Map<?, ?> member = TypedJson.object(element, "an entry of " + place, List.of("name", "type"));
            String name = matching(MEMBER_NAME, member.get("name"), place, "a name for a member");
            if (members.put(name, matching(MEMBER_TYPE, member.get("type"), place, "a type")) != null) {
                throw malformed(place + " declares " + name + " twice");
            }
        }
        return members;
    }

    private static String matching(Pattern pattern, @Nullable Object json, String place, String what) {
        String text = TypedJson.string(json, what + " in " + place);
        if (!pattern.matcher(text).matches()) {
            throw malformed(Description.quote(text) + " in " + place + " is not valid as " + what);
        }
        return text;
    }

    /** Returns a type without its array dimensions. */
    private static String base(String type) {
        int bracket = type.indexOf('[');
        return bracket < 0 ? type : type.substring(0, bracket);
    }
}
