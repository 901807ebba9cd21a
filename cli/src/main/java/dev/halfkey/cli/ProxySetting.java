package dev.halfkey.cli;

import dev.halfkey.client.spi.Connector;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code --proxy} and {@code HALFKEY_PROXY}. No error repeats either, since it may hold a password. */
final class ProxySetting {
    private static final Pattern FORM = Pattern.compile(
            "(?i:http://)?+(?:(?<user>[^:/]*)(?::(?!//)(?<password>.*))?@)?(?<address>[^@/]+:[0-9]+)/?");

    private ProxySetting() {}

    /** The option wins. It gets the variable's credentials only if both name the same proxy. */
    static Connector connector(@Nullable String option, @Nullable String variable) {
        if (option == null) {
            return variable == null ? Connector.direct() : connector(parse(variable, "HALFKEY_PROXY"));
        }
        Matcher chosen = parse(option, "--proxy");
        if (chosen.group("user") != null) {
            throw Subcommand.bad("Other users of this machine can see an argument, so --proxy takes no credentials."
                    + " Set HALFKEY_PROXY to USER:PASSWORD@HOST:PORT instead.");
        }
        Matcher other = FORM.matcher(Objects.requireNonNullElse(variable, "").strip());
        return connector(other.matches() && other.group("address").equals(chosen.group("address")) ? other : chosen);
    }

    private static Matcher parse(String text, String source) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches()) {
            throw Subcommand.bad(source + " is not the address of an HTTP proxy. Write HOST:PORT or http://HOST:PORT.");
        }
        return parts;
    }

    private static Connector connector(Matcher parts) {
        if (parts.group("user") == null) {
            return Connector.httpProxy(parts.group("address"));
        }
        String password = Objects.requireNonNullElse(parts.group("password"), "");
        return Connector.httpProxy(
                parts.group("address"),
                decode(parts.group("user")),
                decode(password).toCharArray());
    }

    /** In this part of a URL, a plus sign stands for itself. */
    private static String decode(String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
        } catch (IllegalArgumentException e) {
            throw Subcommand.bad("The credentials in HALFKEY_PROXY have a % that starts no escape. Write it as %25.");
        }
    }
}
