package dev.halfkey.server.internal.cli;

import dev.halfkey.common.Json;
import dev.halfkey.common.Table;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that prints rows. */
abstract class ListCommand<T> extends Subcommand {
    @Option(names = "--json", description = "Prints a JSON object a line.")
    boolean json;

    private final Table table;

    ListCommand(String... headings) {
        table = new Table(headings);
    }

    abstract Object[] cells(T row);

    abstract Json json(T row);

    /** Prints some more rows. */
    final void print(Main main, List<T> rows) {
        if (json) {
            rows.forEach(row -> main.out.println(json(row)));
        } else {
            rows.forEach(row -> table.row(cells(row)));
            table.print(main.out::println);
        }
    }
}
