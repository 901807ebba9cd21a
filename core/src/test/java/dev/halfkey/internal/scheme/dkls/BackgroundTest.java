package dev.halfkey.internal.scheme.dkls;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.testing.Expect;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BackgroundTest {
    private final AtomicInteger runs = new AtomicInteger();

    @Test
    void join_poolIsLate_doesTheWorkItselfAndOnlyOnce() throws Abort {
        List<Runnable> queued = new ArrayList<>();

        assertEquals(1, Background.start(queued::add, runs::incrementAndGet).join());

        queued.forEach(Runnable::run);
        assertEquals(1, runs.get());
    }

    @Test
    void join_poolIsClosed_doesTheWorkItself() throws Abort {
        Background<Integer> work = Background.start(
                task -> {
                    throw new RejectedExecutionException();
                },
                runs::incrementAndGet);

        assertEquals(1, work.join());
    }

    @Test
    void join_checkFailsOnAnotherThread_throwsItsAbort() {
        Background<Integer> work = Background.start(task -> new Thread(task).start(), () -> {
            MessageCheck.NOT_IDENTITY.require(false);
            return 0;
        });

        Expect.abort(MessageCheck.NOT_IDENTITY, work::join);
    }
}
