package dev.halfkey.server.internal.session;

import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.server.internal.admin.Control;
import dev.halfkey.server.internal.lockout.LockoutRules;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Two nodes on each kind of database, which holds the key "k". */
@ParameterizedClass
@EnumSource(Backend.class)
abstract class TwoNodes {
    @Parameter
    Backend backend;

    @TempDir
    Path dir;

    String url;
    Scripted one;
    Scripted two;
    Control operator;

    @BeforeEach
    void start() {
        url = backend.create();
        one = new Scripted(dir, url);
        two = new Scripted(dir, url);
        operator = new Control(two.store);
        Rows.addKey(one.store, "k");
    }

    @AfterEach
    void stop() {
        one.close();
        two.close();
    }

    KeyControls controls() {
        return Rows.guard(two.store, "k");
    }

    boolean isLocked() {
        return LockoutRules.isLocked(controls())
                || !Rows.key(two.store, "k").getLockReason().isEmpty();
    }

    KeyId keyId() {
        return KeyId.of(Rows.key(one.store, "k"));
    }

    List<String> outcomes(String action) {
        return two
                .store
                .database()
                .read(sql -> AuditTable.list(sql, Map.of(AuditTable.Filter.ACTION, action), 1000, false))
                .stream()
                .map(row -> row.getOutcome())
                .toList();
    }
}
