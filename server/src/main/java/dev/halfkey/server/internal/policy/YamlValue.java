package dev.halfkey.server.internal.policy;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.common.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.composer.Composer;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.Scanner;
import org.snakeyaml.engine.v2.scanner.ScannerImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.tokens.Token;

/** A value in a YAML file, which knows its name and line. Every scalar is read as text, so none is rounded. */
record YamlValue(String name, Node node) {
    private static final int MAX_DEPTH = 10;

    /** The fields of a mapping. */
    record Fields(YamlValue mapping, Map<String, YamlValue> byName) {
        Optional<YamlValue> find(String name) {
            return Optional.ofNullable(byName.get(name));
        }

        YamlValue require(String name) {
            return find(name).orElseThrow(() -> mapping.fault(mapping.name() + " needs '" + name + "'"));
        }
    }

    static YamlValue read(String text) {
        int undecoded = text.indexOf('\uFFFD');
        if (undecoded >= 0) {
            throw fault(lineAt(text, undecoded), "this is not UTF-8. Save the file as UTF-8");
        }
        LoadSettings settings = LoadSettings.builder().build();
        try {
            checkTokens(new ScannerImpl(settings, new StreamReader(settings, text)));
            return new YamlValue(
                    "the policy",
                    new Composer(settings, new ParserImpl(settings, new StreamReader(settings, text)))
                            .getSingleNode()
                            .orElseThrow(() -> fault(1, "the policy is empty. It needs at least 'default'")));
        } catch (MarkedYamlEngineException e) {
            String context = e.getContext() == null || e.getContext().isEmpty() ? "" : e.getContext() + ", ";
            throw fault(line(e.getProblemMark()), "this is not valid YAML: " + context + e.getProblem());
        } catch (ReaderException e) {
            throw fault(lineAt(text, text.indexOf(e.getCodePoint())), "YAML allows no control character");
        } catch (YamlEngineException e) {
            throw fault(1, "this is not valid YAML: " + e.getMessage());
        }
    }

    /** Returns the line on which the value starts. */
    int line() {
        return line(node.getStartMark());
    }

    String text() {
        if (!(node instanceof ScalarNode scalar) || scalar.getValue().isBlank()) {
            throw fault(name + " needs a single value");
        }
        return scalar.getValue().strip();
    }

    /** Returns the items of a list. Anything else is a list of one. */
    List<YamlValue> items() {
        return node instanceof SequenceNode list
                ? list.getValue().stream()
                        .map(item -> new YamlValue(name, item))
                        .toList()
                : List.of(this);
    }

    Fields fields(String... known) {
        if (!(node instanceof MappingNode mapping)) {
            throw fault(name + " needs fields, which are " + String.join(", ", known));
        }
        Map<String, YamlValue> fields = new HashMap<>();
        for (NodeTuple field : mapping.getValue()) {
            YamlValue key = new YamlValue("a field's name", field.getKeyNode());
            String quoted = "'" + key.text() + "'";
            if (!List.of(known).contains(key.text())) {
                throw key.fault(name + " has no field " + quoted + ". Its fields are " + String.join(", ", known));
            }
            if (fields.put(key.text(), new YamlValue(quoted, field.getValueNode())) != null) {
                throw key.fault(quoted + " appears twice. Remove one");
            }
        }
        return new Fields(this, fields);
    }

    SigningException fault(String problem) {
        return fault(line(), problem);
    }

    /** Reports a fault on a line of this scalar's text. Only the style {@code |} keeps the file's line breaks. */
    SigningException faultWithin(int line, String problem) {
        boolean keepsLines = node instanceof ScalarNode scalar && scalar.getScalarStyle() == ScalarStyle.LITERAL;
        return fault(line() + (keepsLines ? line : 0), problem);
    }

    private static void checkTokens(Scanner tokens) {
        int depth = 0;
        while (tokens.hasNext()) {
            Token token = tokens.next();
            switch (token.getTokenId()) {
                // YAML would take the ! of "when: ! (a && b)" for a tag, and drop it.
                case Tag ->
                    throw fault(
                            line(token.getStartMark()),
                            "YAML gives a leading ! another meaning. Put the value in single quotes");
                case BlockMappingStart, BlockSequenceStart, FlowMappingStart, FlowSequenceStart -> depth++;
                case BlockEnd, FlowMappingEnd, FlowSequenceEnd -> depth--;
                default -> {}
            }
            if (depth > MAX_DEPTH) {
                throw fault(line(token.getStartMark()), "this is nested more deeply than any policy is");
            }
        }
    }

    private static int line(Optional<Mark> mark) {
        return mark.map(place -> place.getLine() + 1).orElse(1);
    }

    private static int lineAt(String text, int index) {
        return (int) text.substring(0, index + 1).lines().count();
    }

    private static SigningException fault(int line, String problem) {
        return new SigningException(
                ErrorCode.BAD_INPUT, "The policy is faulty at line " + line + ": " + Text.printable(problem) + ".");
    }
}
