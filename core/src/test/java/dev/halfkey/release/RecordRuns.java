package dev.halfkey.release;

import org.junit.jupiter.api.Test;

/** Writes a release's seeded runs. {@code bin/record-release} runs it. */
class RecordRuns {
    @Test
    void record() throws Exception {
        SeededRuns.record("wire/runs");
    }
}
