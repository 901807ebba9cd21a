package dev.halfkey.benchmarks.measure;

import dev.halfkey.benchmarks.harness.Cluster;
import dev.halfkey.benchmarks.harness.Workspace;
import dev.halfkey.benchmarks.results.Estimate;
import dev.halfkey.benchmarks.results.Figure;
import dev.halfkey.benchmarks.results.Machine;
import dev.halfkey.benchmarks.results.RunDetails;
import dev.halfkey.benchmarks.schemes.Variant;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs parts one after another, and holds what they share. */
public final class BenchmarkRun implements AutoCloseable {
    /** Records figures under some tags. */
    final class Recorder {
        private final Map<String, String> tags;

        private Recorder(Map<String, String> tags) {
            this.tags = tags;
        }

        Recorder with(String tag, Object value) {
            Map<String, String> more = new LinkedHashMap<>(tags);
            more.put(tag, value.toString());
            return new Recorder(more);
        }

        void add(String name, Estimate estimate, String unit) {
            figures.add(new Figure(name, tags, estimate, unit));
        }

        void count(String name, long value, String unit) {
            add(name, Estimate.exactly((double) value), unit);
        }
    }

    private final Plan plan;
    private final Progress progress;
    private final Workspace workspace;
    private final List<Figure> figures = new ArrayList<>();
    private Part current = Part.SCHEMES;
    private @Nullable Cluster cluster;
    private boolean failed;

    /** Prepares to keep its temporary files in a folder. */
    public BenchmarkRun(Plan plan, Progress progress, Path folder) throws IOException {
        this.plan = plan;
        this.progress = progress;
        this.workspace = new Workspace(folder);
    }

    /** Measures a part. If it fails, it says why and returns the figures that it got. */
    public RunDetails run(Part part) {
        current = part;
        figures.clear();
        Instant started = Instant.now();
        String failure = "";
        try {
            part.measurement().run(this);
        } catch (Exception e) {
            failed = true;
            failure = "FAILED with " + e + ", after ";
        }
        long seconds = Duration.between(started, Instant.now()).toSeconds();
        progress.finish(part, failure + figures.size() + " figures in " + seconds + " s");
        String time = started.truncatedTo(ChronoUnit.SECONDS).toString();
        return new RunDetails(part.toString(), Machine.current(), time, seconds, plan.quick(), figures);
    }

    /** Tells whether any part has failed. */
    public boolean hasFailed() {
        return failed;
    }

    @Override
    public void close() throws IOException {
        try (workspace) {
            if (cluster != null) {
                cluster.close();
            }
        }
    }

    Plan plan() {
        return plan;
    }

    Workspace workspace() {
        return workspace;
    }

    Cluster cluster() throws IOException, InterruptedException {
        if (cluster == null) {
            step("starting servers");
            cluster = new Cluster(workspace);
        }
        return cluster;
    }

    void step(String step) {
        progress.step(current, step);
    }

    Recorder recorder() {
        return new Recorder(Map.of());
    }

    Recorder recorder(Variant variant) {
        return recorder().with(Figure.SCHEME, variant.scheme()).with(Figure.CURVE, variant.curve());
    }
}
