package dev.halfkey.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualTest {
    private static final Path ROOT = Path.of(System.getProperty("halfkey.root")).normalize();
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)#?([^)]*)\\)");

    /** Returns the text of the README, the changelog, the security policy and every page under docs. */
    static Map<Path, String> pages() throws IOException {
        Map<Path, String> pages = new TreeMap<>();
        try (Stream<Path> files = Stream.concat(Files.list(ROOT), Files.walk(ROOT.resolve("docs")))) {
            for (Path file :
                    files.filter(file -> file.toString().endsWith(".md")).toList()) {
                pages.put(file, Files.readString(file));
            }
        }
        return pages;
    }

    @Test
    void everyLink_leadsToAHeading_andEveryPageHasOneLeadingToIt() throws IOException {
        Map<Path, String> pages = pages();
        Set<Path> unlinked = new TreeSet<>(pages.keySet());
        List<String> broken = new ArrayList<>();
        pages.forEach((page, text) -> {
            Matcher link = LINK.matcher(text.replaceAll("(?s)```.*?```|`[^`\n]*`", ""));
            while (link.find()) {
                Path target = link.group(1).isEmpty()
                        ? page
                        : page.resolveSibling(link.group(1)).normalize();
                if (!target.equals(page) && !page.endsWith("CHANGELOG.md")) {
                    unlinked.remove(target);
                }
                if (!Files.exists(target)
                        || (!link.group(2).isEmpty()
                                && !anchors(pages.get(target)).contains(link.group(2)))) {
                    broken.add(ROOT.relativize(page) + ": " + link.group());
                }
            }
        });

        assertEquals(List.of(), broken);
        assertTrue(unlinked.remove(ROOT.resolve("README.md")));
        assertEquals(Set.of(), unlinked);
    }

    private static List<String> anchors(String page) {
        return page.lines()
                .filter(line -> line.matches("#+ .*"))
                .map(line -> line.replaceFirst("#+ ", "")
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\p{L}\\d _-]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
