package dev.halfkey.common;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Rows of text in aligned columns. A long table can be printed in parts, and its columns only ever widen. */
public final class Table {
    private static final int GAP = 2;

    private final boolean hasHeadings;
    private final List<Integer> widths = new ArrayList<>();
    private final List<List<String>> rows = new ArrayList<>();

    /** Starts a table. If it has headings, an empty cell before the last column shows as a dash. */
    public Table(String... headings) {
        hasHeadings = headings.length > 0;
        if (hasHeadings) {
            row((Object[]) headings);
        }
    }

    /** Adds a row. Times show to the second. */
    public Table row(Object... cells) {
        List<String> row = new ArrayList<>();
        for (int i = 0; i < cells.length; i++) {
            Object cell = cells[i] instanceof Instant time ? time.truncatedTo(ChronoUnit.SECONDS) : cells[i];
            String text = Text.printable(cell.toString());
            row.add(text.isEmpty() && hasHeadings && i < cells.length - 1 ? "-" : text);
            if (i == widths.size()) {
                widths.add(0);
            }
            widths.set(i, Math.max(widths.get(i), row.get(i).length()));
        }
        rows.add(row);
        return this;
    }

    /** Prints, a line at a time, the rows that were added since the last call. */
    public void print(Consumer<String> out) {
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < row.size(); i++) {
                line.append(row.get(i))
                        .append(" ".repeat(widths.get(i) + GAP - row.get(i).length()));
            }
            out.accept(line.toString().stripTrailing());
        }
        rows.clear();
    }
}
