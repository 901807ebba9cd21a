package dev.halfkey.benchmarks.report;

import dev.halfkey.benchmarks.results.Machine;
import dev.halfkey.benchmarks.results.Results;
import dev.halfkey.benchmarks.results.RunDetails;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** All the tables and charts of some results, as a report of their own or inside the marked regions of a page. */
public final class Report {
    private static final String END = "<!-- /bench -->";

    private final List<Section> sections;

    /** Renders the results. */
    public Report(Results results) {
        sections = List.of(
                machines(results),
                Targets.section(results),
                EveryScheme.comparison(results),
                Computation.schemes(results),
                Service.api(results),
                Computation.baselines(results),
                Computation.rivals(results),
                Network.bytes(results),
                Network.links(results),
                Thresholds.section(results),
                EveryScheme.scaling(results),
                Service.load(results),
                Service.storedKeys(results),
                Service.manyKeys(results),
                Service.presigned(results),
                Service.memory(results),
                Service.coldStart(results),
                Network.messages(results),
                Computation.primitives(results));
    }

    /** Writes the report and its charts into a folder, and returns the report's path. */
    public Path write(Path folder) throws IOException {
        StringBuilder text = new StringBuilder("# Halfkey benchmarks\n\n")
                .append("A margin (±) is half a 95% confidence interval. docs/performance.md gives the method.\n");
        for (Section section : sections) {
            if (!section.markdown().isEmpty()) {
                text.append("\n## ").append(section.title()).append("\n\n").append(section.markdown());
            }
        }
        writeCharts(folder, text.toString());
        return Files.writeString(folder.resolve("report.md"), text);
    }

    /**
     * Replaces what lies between each {@code <!-- bench:NAME -->} of a page and the next {@code <!-- /bench -->}, and
     * the charts beside it. A section without figures says so, so that no page mixes old figures with new.
     */
    public void refresh(Path page) throws IOException {
        String text = Files.readString(page);
        for (Section section : sections) {
            String start = "<!-- bench:" + section.name() + " -->";
            int from = text.indexOf(start);
            if (from < 0) {
                continue;
            }
            from += start.length();
            int to = text.indexOf(END, from);
            if (to < 0 || text.substring(from, to).contains("<!-- bench:")) {
                throw new IOException(page + " has " + start + " without its " + END + ". Add that line.");
            }
            String body = section.markdown().isEmpty() ? "Not measured in this run.\n" : section.markdown();
            text = text.substring(0, from) + "\n\n" + body + "\n" + text.substring(to);
        }
        writeCharts(page.toAbsolutePath().resolveSibling("."), text);
        Files.writeString(page, text);
    }

    /** Writes the charts that a page shows. */
    private void writeCharts(Path beside, String page) throws IOException {
        Path folder = Files.createDirectories(beside.resolve(Section.CHARTS).normalize());
        for (Section section : sections) {
            for (Map.Entry<String, String> chart : section.charts().entrySet()) {
                if (page.contains("/" + chart.getKey() + ")")) {
                    Files.writeString(folder.resolve(chart.getKey()), chart.getValue());
                }
            }
        }
    }

    private static Section machines(Results results) {
        Table table = new Table(5, "Hardware", "System", "Java", "First part (UTC)", "Run");
        Map<List<Object>, List<RunDetails>> byMachine = results.runs().stream()
                .collect(Collectors.groupingBy(
                        run -> List.of(run.machine(), run.quick()), LinkedHashMap::new, Collectors.toList()));
        for (List<RunDetails> runs : byMachine.values()) {
            Machine machine = runs.get(0).machine();
            String started =
                    runs.stream().map(RunDetails::started).sorted().findFirst().orElseThrow();
            String parts = runs.stream().map(RunDetails::part).distinct().collect(Collectors.joining(", "));
            table.row(
                    machine.processor() + ", " + machine.cores() + " cores, "
                            + Numbers.count(machine.memoryMib() / 1024.0) + " GiB",
                    machine.system(),
                    machine.jdk(),
                    started.replaceFirst("T(\\d\\d:\\d\\d).*", " $1"),
                    (runs.get(0).quick() ? "quick, " : "full, ")
                            + Numbers.value(
                                    runs.stream().mapToLong(RunDetails::seconds).sum() / 60.0) + " min"
                            + (byMachine.size() > 1 ? ": " + parts : ""));
        }
        return new Section("machine", "Machine").add(table);
    }
}
