package dev.halfkey.benchmarks.results;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads other libraries' timings from a tab-separated table. Lines without a tab are skipped, as build noise. */
public final class Rivals {
    /** The part under which the timings are saved. */
    public static final String PART = "rivals";

    private static final List<String> TAGS = List.of("peer", "version", "protocol", Figure.CURVE);
    private static final List<String> NUMBERS = List.of("keygen_ms", "sign_ms", "sign_bytes");

    private Rivals() {}

    /** Returns the timings as a run, dated by the file. */
    public static RunDetails read(Path file) throws IOException {
        List<List<String>> rows = Files.readAllLines(file).stream()
                .filter(line -> line.contains("\t"))
                .map(line -> List.of(line.strip().split("\t", -1)))
                .toList();
        List<String> header = rows.isEmpty() ? List.of() : rows.get(0);
        if (!header.containsAll(TAGS) || !header.containsAll(NUMBERS)) {
            throw new IOException(file + " lacks a header. Start it with these names, separated by tabs: "
                    + String.join(" ", TAGS) + " " + String.join(" ", NUMBERS));
        }
        List<Figure> figures = new ArrayList<>();
        for (List<String> row : rows.subList(1, rows.size())) {
            if (row.size() != header.size()) {
                throw new IOException(file + " has " + row.size() + " columns for " + row.get(0) + ". Give every row "
                        + header.size() + ".");
            }
            Map<String, String> tags = new TreeMap<>();
            TAGS.forEach(tag -> tags.put(tag, row.get(header.indexOf(tag))));
            for (String name : NUMBERS) {
                Estimate value = Estimate.exactly(positive(file, row.get(header.indexOf(name))));
                figures.add(new Figure(name, tags, value, name.endsWith("_ms") ? "ms" : "B"));
            }
        }
        return new RunDetails(
                PART, Machine.current(), Files.getLastModifiedTime(file).toString(), 0, false, figures);
    }

    private static double positive(Path file, String text) throws IOException {
        if (!text.matches("[0-9]{1,15}(\\.[0-9]+)?") || Double.parseDouble(text) == 0) {
            throw new IOException(file + " has '" + text + "' for a time or size. Write a number above zero.");
        }
        return Double.parseDouble(text);
    }
}
