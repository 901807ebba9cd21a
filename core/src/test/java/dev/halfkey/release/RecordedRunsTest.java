package dev.halfkey.release;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RecordedRunsTest {
    static List<Path> runs() throws IOException {
        return SeededRuns.files("wire/runs");
    }

    @ParameterizedTest
    @MethodSource("runs")
    void everyMessage_isWhatTheReleaseSent(Path file) throws Exception {
        SeededRuns.assertRepeated(file);
    }
}
