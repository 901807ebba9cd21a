package dev.halfkey.client.internal.format;

import dev.halfkey.shaded.jackson.core.JsonFactory;
import dev.halfkey.shaded.jackson.core.JsonParser;
import dev.halfkey.shaded.jackson.core.JsonToken;
import dev.halfkey.shaded.jackson.core.util.JsonRecyclerPools;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the JSON objects in a text, at any depth. People paste them from source code, YAML and mail, so parsing
 * starts again after anything that is not JSON.
 */
final class JsonObjects {
    /** The string members of one object. A name that is repeated has several values. */
    static final class Members {
        private final Map<String, List<String>> values = new HashMap<>();

        List<String> get(String name) {
            return values.getOrDefault(name, List.of());
        }
    }

    /** It keeps no names or buffers between texts, since they hold private keys. */
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .recyclerPool(JsonRecyclerPools.nonRecyclingPool())
            .build();

    /** Each start copies the rest of the text, so this bounds the work on a large file that is not JSON. */
    private static final int MAX_STARTS = 1000;

    private final List<Members> all = new ArrayList<>();
    private final Deque<Members> open = new ArrayDeque<>();

    private JsonObjects() {
        begin();
    }

    /** Returns the objects that have a string member of this name, in order. */
    static List<Members> having(String name, String text) {
        JsonObjects objects = new JsonObjects();
        int at = 0;
        for (int starts = 0; at < text.length() && starts < MAX_STARTS; ) {
            char next = text.charAt(at);
            if (next == '{' || next == '"') {
                at += objects.parse(text.substring(at));
                starts++;
            } else {
                if (next == '}') {
                    objects.end();
                }
                at++;
            }
        }
        return objects.all.stream()
                .filter(object -> !object.get(name).isEmpty())
                .toList();
    }

    /** Parses an object, or the rest of one from a member's name. Returns how far it got, which is at least 1. */
    private int parse(String text) {
        String brace = text.startsWith("{") ? "" : "{";
        int parsed = 1;
        try (JsonParser parser = FACTORY.createParser(new StringReader(brace + text))) {
            if (!brace.isEmpty()) {
                parser.nextToken();
            }
            do {
                JsonToken token = parser.nextToken();
                take(token, parser);
                if (token != JsonToken.FIELD_NAME) {
                    parsed = (int) parser.currentLocation().getCharOffset() - brace.length();
                }
            } while (!parser.getParsingContext().inRoot());
            return parsed;
        } catch (IOException notJson) {
            return parsed;
        }
    }

    private void take(JsonToken token, JsonParser parser) throws IOException {
        if (token == JsonToken.START_OBJECT) {
            begin();
        } else if (token == JsonToken.END_OBJECT) {
            end();
        } else if (token == JsonToken.VALUE_STRING) {
            String value = parser.getText();
            if (parser.getParsingContext().inObject()) {
                open.element()
                        .values
                        .computeIfAbsent(parser.currentName(), name -> new ArrayList<>())
                        .add(value);
            }
        }
    }

    private void begin() {
        open.push(new Members());
        all.add(open.element());
    }

    /** The outermost object stands for the text itself, and takes the members that have no braces around them. */
    private void end() {
        if (open.size() > 1) {
            open.pop();
        }
    }
}
