package dev.halfkey.e2e;

import dev.halfkey.server.testing.Backend;
import org.junit.jupiter.api.Tag;

@Tag("heavy")
class GrantsOnPostgresTest extends GrantsTest {
    @Override
    Backend backend() {
        return Backend.POSTGRES;
    }
}
