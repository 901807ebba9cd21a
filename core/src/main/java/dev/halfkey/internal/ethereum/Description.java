package dev.halfkey.internal.ethereum;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * Describes decoded fields on one screen, for a person who must decide whether they are signed.
 *
 * <p>The requester chooses much of the text. So only printable ASCII is written, no line is wide enough for a terminal
 * to wrap it, and a line that begins with the requester's text is marked. The last line says if anything was left out.
 */
public final class Description {
    private static final int WIDTH = 76;
    private static final int MAX_LINES = 22;

    /** Enough for 32 bytes in hexadecimal. */
    private static final int MAX_VALUE_LENGTH = 66;

    private static final int ETHER_DECIMALS = 18;
    private static final String CONTINUATION = "    | ";
    private static final Pattern HEX = Pattern.compile("0x[0-9a-f]*");
    private static final BigInteger UNLIMITED = BigInteger.ONE.shiftLeft(256).subtract(BigInteger.ONE);
    private static final List<String> TYPES = List.of("legacy", "EIP-2930", "EIP-1559");

    private final Map<String, Object> fields;
    private final List<String> lines = new ArrayList<>();
    private boolean incomplete;

    private Description(Map<String, Object> fields) {
        this.fields = fields;
    }

    /** Returns the lines, with a line feed between each two. */
    public static String of(Map<String, Object> fields) {
        Description description = new Description(fields);
        switch (description.get("kind").toString()) {
            case Transactions.KIND -> description.transaction();
            case Messages.KIND -> description.message();
            default -> description.typedData();
        }
        if (description.incomplete) {
            description.lines.add("INCOMPLETE: more is signed than is shown here.");
        }
        return String.join("\n", description.lines);
    }

    /** Returns the beginning of some text, escaped and in quotation marks. */
    static String quote(String text) {
        return text.length() > MAX_VALUE_LENGTH
                ? '"' + escape(text.substring(0, MAX_VALUE_LENGTH)) + "\"..."
                : '"' + escape(text) + '"';
    }

    private void transaction() {
        lines.add("Ethereum transaction (" + TYPES.get(((BigInteger) get("type")).intValue()) + ")");
        add("chain", fields.getOrDefault("chain_id", "ANY, since it has no chain id"));
        add("to", fields.getOrDefault("to", "a new contract"));
        add("value", wei(get("value")));
        add("maximum fee", wei(get("max_fee")));
        add("nonce", get("nonce"));
        if (fields.get("erc20") instanceof Map<?, ?> call) {
            tokenCall(call);
        } else if (!get("data").equals("0x")) {
            value("data", get("data"));
        }
        if (get("access_list") instanceof List<?> entries && !entries.isEmpty()) {
            add("addresses in the access list", entries.size());
        }
    }

    private void tokenCall(Map<?, ?> call) {
        boolean approves = "approve".equals(call.get("method"));
        add("ERC-20 call", call.get("method") + ", on the contract above");
        if (call.get("from") instanceof String from) {
            add("token holder", from);
        }
        add(approves ? "token spender" : "token recipient", String.valueOf(call.get("to")));
        boolean unlimited = approves && UNLIMITED.equals(call.get("amount"));
        add("token amount", call.get("amount") + (unlimited ? " (UNLIMITED)" : " of its smallest unit"));
    }

    private void message() {
        String hex = get("data").toString();
        lines.add("Ethereum message (EIP-191)");
        add("bytes", (hex.length() - 2) / 2);
        if (fields.get("text") instanceof String text) {
            add("text", "");
            for (String line : text.split("\n", MAX_LINES)) {
                wrap(CONTINUATION + escape(line));
            }
        } else {
            add("data", hex);
        }
    }

    private void typedData() {
        lines.add("Ethereum typed data (EIP-712)");
        add("chain", fields.getOrDefault("chain_id", "ANY, since its domain has no chainId"));
        add("type", get("primary_type"));
        value("domain", get("domain"));
        value("message", get("message"));
    }

    /** Adds a line for each value in a structure. Long ones are cut, so that they do not hide those that follow. */
    private void value(String path, Object value) {
        if (value instanceof Map<?, ?> struct && !struct.isEmpty()) {
            struct.forEach((name, member) -> value(path + "." + name, member));
        } else if (value instanceof List<?> array && !array.isEmpty()) {
            for (int i = 0; i < array.size(); i++) {
                value(path + "[" + i + "]", array.get(i));
            }
        } else if (value instanceof String text) {
            incomplete |= text.length() > MAX_VALUE_LENGTH;
            add(path, HEX.matcher(text).matches() ? shortHex(text) : quote(text));
        } else {
            add(path, value);
        }
    }

    private void add(String label, Object value) {
        wrap(("  " + label + ": " + value).stripTrailing());
    }

    /** Where the screen ends within a line, that line ends in dots, so that part of a number cannot pass for all. */
    private void wrap(String line) {
        int at = 0;
        for (String start = ""; at < line.length() && lines.size() < MAX_LINES; start = CONTINUATION) {
            int end = Math.min(line.length(), at + WIDTH - start.length());
            boolean cut = end < line.length() && lines.size() == MAX_LINES - 1;
            lines.add(start + (cut ? line.substring(at, end - 3) + "..." : line.substring(at, end)));
            at = end;
        }
        incomplete |= at < line.length();
    }

    private Object get(String name) {
        return Objects.requireNonNull(fields.get(name));
    }

    private static String shortHex(String hex) {
        return hex.length() > MAX_VALUE_LENGTH
                ? hex.substring(0, MAX_VALUE_LENGTH) + "... (" + (hex.length() - 2) / 2 + " bytes)"
                : hex;
    }

    private static String wei(Object amount) {
        BigDecimal ether = new BigDecimal((BigInteger) amount, ETHER_DECIMALS);
        return amount + " wei (" + ether.stripTrailingZeros().toPlainString() + " ether)";
    }

    private static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        text.codePoints().forEach(character -> {
            if (character == '"' || character == '\\') {
                escaped.append('\\').appendCodePoint(character);
            } else if (character >= ' ' && character <= '~') {
                escaped.appendCodePoint(character);
            } else {
                escaped.append("\\u{").append(Integer.toHexString(character)).append('}');
            }
        });
        return escaped.toString();
    }
}
