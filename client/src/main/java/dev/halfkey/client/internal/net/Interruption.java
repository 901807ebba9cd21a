package dev.halfkey.client.internal.net;

import java.util.ArrayList;
import java.util.List;

/** Carries an interrupt from the thread that runs an operation to the threads that work for it. Thread-safe. */
final class Interruption {
    private final List<Thread> waiting = new ArrayList<>();
    private volatile Thread owner = Thread.currentThread();
    private volatile boolean happened;

    void moveToThisThread() {
        owner = Thread.currentThread();
    }

    /** Stays true once it has been, since the owner's flag is cleared while it handles the interrupt. */
    boolean hasHappened() {
        if (!happened && owner.isInterrupted()) {
            happened = true;
        }
        return happened;
    }

    synchronized void spread() {
        happened = true;
        waiting.forEach(Thread::interrupt);
    }

    boolean await(Call.Wait wait) throws Failure {
        Thread thread = Thread.currentThread();
        synchronized (this) {
            if (hasHappened()) {
                throw Failure.interrupted();
            }
            waiting.add(thread);
        }
        try {
            return wait.run();
        } catch (InterruptedException e) {
            thread.interrupt();
            throw Failure.interrupted();
        } finally {
            synchronized (this) {
                waiting.remove(thread);
            }
        }
    }
}
