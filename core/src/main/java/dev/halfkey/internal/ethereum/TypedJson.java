package dev.halfkey.internal.ethereum;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.shaded.jackson.core.JsonFactory;
import dev.halfkey.shaded.jackson.core.JsonLocation;
import dev.halfkey.shaded.jackson.core.JsonParser;
import dev.halfkey.shaded.jackson.core.JsonProcessingException;
import dev.halfkey.shaded.jackson.core.StreamReadConstraints;
import dev.halfkey.shaded.jackson.core.StreamReadFeature;
import dev.halfkey.shaded.jackson.core.exc.StreamConstraintsException;
import dev.halfkey.shaded.jackson.core.util.JsonRecyclerPools;
import dev.halfkey.shaded.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses the JSON of typed data, and checks the shape of its parts. A {@code place} names the part in an error. */
final class TypedJson {
    private static final int MAX_DEPTH = 32;
    private static final int MAX_NUMBER_LENGTH = 100;

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .recyclerPool(JsonRecyclerPools.nonRecyclingPool())
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNumberLength(MAX_NUMBER_LENGTH)
                    .build())
            .build();

    private static final JSON READER = JSON.builder(FACTORY).build();

    private TypedJson() {}

    static SigningException malformed(String cause) {
        return new SigningException(
                ErrorCode.BAD_INPUT,
                "The typed data cannot be decoded: " + cause + ". Give the JSON that eth_signTypedData_v4 takes.");
    }

    static @Nullable Object parse(String json) {
        try (JsonParser parser = FACTORY.createParser(json)) {
            Object value = READER.anyFrom(parser);
            if (parser.nextToken() != null) {
                throw malformed("more text follows its end");
            }
            return value;
        } catch (StreamConstraintsException e) {
            throw malformed("it is nested more than " + MAX_DEPTH + " deep, or has an overlong name or number");
        } catch (JsonProcessingException e) {
            JsonLocation place = e.getLocation();
            throw malformed("its JSON is faulty" + (place == null ? "" : " on line " + place.getLineNr()) + " ("
                    + e.getOriginalMessage() + ")");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Map<?, ?> object(@Nullable Object value, String place) {
        if (value instanceof Map<?, ?> object) {
            return object;
        }
        throw malformed(place + " is not an object");
    }

    /** Returns an object that has exactly these members. Any other would seem to be signed without being signed. */
    static Map<?, ?> object(@Nullable Object value, String place, Collection<String> names) {
        Map<?, ?> object = object(value, place);
        for (Object name : object.keySet()) {
            if (!names.contains(name)) {
                throw malformed(place + " has the member " + Description.quote(name.toString())
                        + ", which would not be signed");
            }
        }
        for (String name : names) {
            if (object.get(name) == null) {
                throw malformed(place + " has no value for " + name);
            }
        }
        return object;
    }

    static List<?> array(@Nullable Object value, String place) {
        if (value instanceof List<?> array) {
            return array;
        }
        throw malformed(place + " is not an array");
    }

    static String string(@Nullable Object value, String place) {
        if (value instanceof String string) {
            return string;
        }
        throw malformed(place + " is not a string");
    }
}
