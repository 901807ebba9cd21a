package dev.halfkey.common;

import dev.halfkey.shaded.jackson.core.JsonFactory;
import dev.halfkey.shaded.jackson.core.JsonFactoryBuilder;
import dev.halfkey.shaded.jackson.core.JsonGenerator;
import dev.halfkey.shaded.jackson.core.SerializableString;
import dev.halfkey.shaded.jackson.core.io.CharacterEscapes;
import dev.halfkey.shaded.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A JSON object whose members keep their order. It prints as one line of ASCII. */
public final class Json {
    private static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE)
            .characterEscapes(new ControlsByNumber())
            .build();

    private final Map<String, @Nullable Object> members = new LinkedHashMap<>();

    /** Starts an empty object. */
    public Json() {}

    /** Writes objects, maps, lists, numbers, booleans and null as such, and anything else as a string. */
    public static String of(@Nullable Object value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = FACTORY.createGenerator(text)) {
            write(value, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** Adds a member, of any kind that {@link #of} takes. */
    public Json put(String name, @Nullable Object value) {
        members.put(name, value);
        return this;
    }

    @Override
    public String toString() {
        return of(members);
    }

    private static void write(@Nullable Object value, JsonGenerator out) throws IOException {
        if (value instanceof Json object) {
            write(object.members, out);
        } else if (value instanceof Map<?, ?> map) {
            out.writeStartObject();
            for (Map.Entry<?, ?> member : map.entrySet()) {
                out.writeFieldName(String.valueOf(member.getKey()));
                write(member.getValue(), out);
            }
            out.writeEndObject();
        } else if (value instanceof List<?> list) {
            out.writeStartArray();
            for (Object element : list) {
                write(element, out);
            }
            out.writeEndArray();
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            out.writeObject(value);
        } else {
            out.writeString(value.toString());
        }
    }

    /** Escapes every control character by its number, DEL included. */
    private static final class ControlsByNumber extends CharacterEscapes {
        private static final long serialVersionUID = 1L;

        private final int[] escapes = standardAsciiEscapesForJSON();

        ControlsByNumber() {
            Arrays.fill(escapes, 0, ' ', ESCAPE_STANDARD);
            escapes[0x7f] = ESCAPE_STANDARD;
        }

        @Override
        public int[] getEscapeCodesForAscii() {
            return escapes;
        }

        @Override
        public @Nullable SerializableString getEscapeSequence(int character) {
            return null;
        }
    }
}
