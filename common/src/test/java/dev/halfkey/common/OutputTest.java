package dev.halfkey.common;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OutputTest {
    @Test
    void json_escapesAllButPrintableAsciiByNumber() {
        assertEquals(
                "\"a/\\\"\\\\\\u000a\\u001b\\u007f\\u00e9\\ud83d\\ude00\"",
                Json.of("a/\"\\\n\033\177\u00e9\ud83d\ude00"));
    }

    @Test
    void json_keepsOrderAndKinds() {
        Json object = new Json()
                .put("z", 1L << 40)
                .put("a", null)
                .put("time", Instant.EPOCH)
                .put("list", List.of(true, 2, Map.of("k", new Json())));

        assertEquals(
                "{\"z\":1099511627776,\"a\":null,\"time\":\"1970-01-01T00:00:00Z\",\"list\":[true,2,{\"k\":{}}]}",
                object.toString());
    }

    @Test
    void table_printedInParts_onlyWidens() {
        List<String> lines = new ArrayList<>();
        Table table = new Table("A", "B");

        table.row("long", "").print(lines::add);
        table.row("", Instant.ofEpochMilli(1500)).row("x\ny", 1).print(lines::add);

        assertEquals(List.of("A     B", "long", "-     1970-01-01T00:00:01Z", "x?y   1"), lines);
    }
}
