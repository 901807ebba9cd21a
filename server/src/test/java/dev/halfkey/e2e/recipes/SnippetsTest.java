package dev.halfkey.e2e.recipes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the Java of the manual equal to the marked regions of code that the tests run, less its assertions. */
class SnippetsTest {
    private static final Path ROOT = Path.of(System.getProperty("halfkey.root"));
    private static final Path SOURCES = ROOT.resolve("server/src/test/java/dev/halfkey/e2e/recipes");
    private static final Pattern BLOCK = Pattern.compile("```java\n(.*?)\n```", Pattern.DOTALL);
    private static final Pattern REGION = Pattern.compile("// snippet: \\w+\n(.*?)\n *// end snippet", Pattern.DOTALL);

    @Test
    void manual_showsTheCodeThatRuns() throws IOException {
        List<String> tested = find(
                REGION,
                SOURCES.resolve("Recipes.java"),
                SOURCES.resolve("JavaApiTest.java"),
                SOURCES.resolve("JavaApiSeamsTest.java"),
                SOURCES.resolveSibling("BatchTest.java"),
                SOURCES.resolveSibling("EthereumTest.java"),
                SOURCES.resolveSibling("TaprootTest.java"),
                ROOT.resolve("integration/consumers/java/example/Web.java"),
                ROOT.resolve("integration/consumers/java/example/Fabric.java"));
        Path[] pages = Stream.of(
                        "java-api", "java-spi", "jca", "certificates", "batches", "ethereum", "taproot", "fabric")
                .map(name -> ROOT.resolve("docs/" + name + ".md"))
                .toArray(Path[]::new);

        assertFalse(tested.isEmpty());
        assertEquals(tested, find(BLOCK, pages));
    }

    private static List<String> find(Pattern pattern, Path... files) throws IOException {
        StringBuilder text = new StringBuilder();
        for (Path file : files) {
            text.append(Files.readString(file));
        }
        return pattern.matcher(text.toString().replace("\r\n", "\n"))
                .results()
                .map(match -> match.group(1).replaceAll("\n *assert[A-Z].*", "").stripIndent())
                .sorted()
                .toList();
    }
}
