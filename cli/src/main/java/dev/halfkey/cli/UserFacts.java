package dev.halfkey.cli;

import dev.halfkey.client.KeyUser;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What {@code show} says about a key's users. */
final class UserFacts {
    private UserFacts() {}

    static List<Map<String, Object>> json(List<KeyUser> users) {
        return users.stream().map(UserFacts::json).toList();
    }

    static String text(List<KeyUser> users) {
        return users.stream()
                .map(user -> {
                    String state = state(user);
                    return user.name()
                            + (user.isOwner() ? " (owner)" : "")
                            + (state.equals("active") ? "" : " (" + state + ")");
                })
                .collect(Collectors.joining(", "));
    }

    private static Map<String, Object> json(KeyUser user) {
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("name", user.name());
        facts.put("owner", user.isOwner());
        facts.put("state", state(user));
        return facts;
    }

    private static String state(KeyUser user) {
        if (user.isLocked()) {
            return "locked";
        }
        if (user.isSuspended()) {
            return "suspended";
        }
        return user.isWaiting() ? "waiting" : "active";
    }
}
