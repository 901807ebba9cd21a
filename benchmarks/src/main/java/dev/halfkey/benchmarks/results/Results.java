package dev.halfkey.benchmarks.results;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Everything that a report is made from, and all that is saved. Immutable. */
public record Results(List<RunDetails> runs) {
    /** No results. */
    public static final Results EMPTY = new Results(List.of());

    private static final Gson JSON =
            new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();

    /** Copies the list. */
    public Results {
        runs = List.copyOf(runs);
    }

    /** Reads what {@link #write} wrote. */
    public static Results read(Path file) throws IOException {
        String text = Files.readString(file);
        try {
            return new Results(JSON.fromJson(text, Results.class).runs());
        } catch (RuntimeException e) {
            throw new IOException(file + " does not hold benchmark results. Pass a results.json from bin/bench.", e);
        }
    }

    /** Saves the results as JSON. */
    public void write(Path file) throws IOException {
        Files.writeString(file, JSON.toJson(this) + "\n");
    }

    /** Adds a run. It replaces what earlier runs of its part measured for the same scheme and curve. */
    public Results plus(RunDetails later) {
        Set<String> covered = later.figures().stream().map(Figure::variant).collect(Collectors.toSet());
        List<RunDetails> merged = new ArrayList<>();
        for (RunDetails run : runs) {
            List<Figure> kept = run.figures().stream()
                    .filter(figure -> !run.part().equals(later.part()) || !covered.contains(figure.variant()))
                    .toList();
            merged.add(new RunDetails(run.part(), run.machine(), run.started(), run.seconds(), run.quick(), kept));
        }
        merged.add(later);
        merged.removeIf(run -> run.figures().isEmpty());
        return new Results(merged);
    }

    /** Adds every run of other results, in order. */
    public Results plus(Results later) {
        Results merged = this;
        for (RunDetails run : later.runs) {
            merged = merged.plus(run);
        }
        return merged;
    }

    /** Returns the figures of one part. */
    public Figures of(String part) {
        return new Figures(runs.stream()
                .filter(run -> run.part().equals(part))
                .flatMap(run -> run.figures().stream())
                .toList());
    }
}
