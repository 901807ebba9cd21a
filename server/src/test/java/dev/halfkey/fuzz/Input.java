package dev.halfkey.fuzz;

import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import dev.halfkey.shaded.protobuf.UnknownFieldSet;
import dev.halfkey.shaded.protobuf.UnknownFieldSet.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The fuzzer's bytes, read as choices and as edits to genuine messages. Bytes made from nothing would seldom pass a
 * first length check, and could never name a key that is new in each process. Past its end the input reads as zeros,
 * which change nothing.
 */
final class Input {
    private static final List<Long> EDGES = List.of(
            0L, 1L, 2L, 33L, 255L, 65536L, (long) Integer.MAX_VALUE, 1L << 31, Long.MAX_VALUE, Long.MIN_VALUE, -1L);

    private final ByteString bytes;
    private int position;

    Input(byte[] bytes) {
        this.bytes = ByteString.copyFrom(bytes);
    }

    boolean isEmpty() {
        return position >= bytes.size();
    }

    /** Returns a number from 0 up to the bound, which it stays below. */
    int below(int bound) {
        int value = bound > 256 ? next() << 8 | next() : next();
        return value % bound;
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    ByteString rest() {
        return take(bytes.size());
    }

    /** Applies edits, one after another, until a zero. */
    ByteString edit(ByteString message) {
        ByteString edited = message;
        for (int count = 0; count < 8 && !isEmpty() && bytes.byteAt(position) != 0; count++) {
            edited = editOnce(edited);
        }
        position++;
        return edited;
    }

    private ByteString editOnce(ByteString message) {
        int kind = below(16);
        if (kind >= 8) {
            return editField(message);
        }
        int at = below(message.size() + 1);
        ByteString head = message.substring(0, at);
        return switch (kind) {
            case 0 -> take(next());
            case 1 -> head;
            case 2 -> head.concat(take(next())).concat(message.substring(at));
            case 3 -> overwrite(message, at, take(next()));
            case 4 -> overwrite(message, at, filled(next(), message.size()));
            case 5 -> overwrite(message, at, message.substring(below(message.size() + 1)));
            case 6 -> message.concat(filled(next(), 64 * next()));
            default -> at == message.size() ? message : overwrite(message, at, filled(message.byteAt(at) ^ next(), 1));
        };
    }

    /** Goes by the wire format alone, so it reaches messages that travel inside {@code bytes} fields. */
    private ByteString editField(ByteString message) {
        UnknownFieldSet fields;
        try {
            fields = UnknownFieldSet.parseFrom(message);
        } catch (InvalidProtocolBufferException e) {
            return message;
        }
        int number = below(16);
        if (number == 0) {
            return message.concat(message);
        }
        List<ByteString> values = new ArrayList<>(fields.getField(number).getLengthDelimitedList());
        Field.Builder field = Field.newBuilder();
        int choice = next();
        if (values.isEmpty() && choice < 128) {
            field.addVarint(EDGES.get(choice % EDGES.size()));
        } else if (values.isEmpty()) {
            values.add(take(next()));
        } else if (choice < 192) {
            values.set(choice % values.size(), editOnce(values.get(choice % values.size())));
        } else if (choice < 224) {
            values.remove(choice % values.size());
        } else {
            values.add(values.get(choice % values.size()));
        }
        values.forEach(field::addLengthDelimited);
        return fields.toBuilder().addField(number, field.build()).build().toByteString();
    }

    private int next() {
        return isEmpty() ? 0 : bytes.byteAt(position++) & 0xff;
    }

    private ByteString take(int count) {
        int start = Math.min(position, bytes.size());
        position = Math.min(start + count, bytes.size());
        return bytes.substring(start, position);
    }

    private static ByteString overwrite(ByteString message, int at, ByteString with) {
        int length = Math.min(with.size(), message.size() - at);
        return message.substring(0, at).concat(with.substring(0, length)).concat(message.substring(at + length));
    }

    private static ByteString filled(int value, int length) {
        byte[] filled = new byte[length];
        Arrays.fill(filled, (byte) value);
        return ByteString.copyFrom(filled);
    }
}
