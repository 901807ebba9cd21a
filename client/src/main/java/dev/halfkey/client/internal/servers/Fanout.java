package dev.halfkey.client.internal.servers;

import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.net.Failure;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;

/** What came of asking several servers at once, by roster index. */
public record Fanout<T>(SortedMap<Integer, T> answers, SortedMap<Integer, Failure> failures) {
    /** A question for one server. */
    public interface Question<T> {
        T ask(int party, Call call) throws Failure;
    }

    /** Asks all and waits for all. One is asked on this thread, so a two-party key uses no other. */
    public static <T> Fanout<T> ask(Collection<Integer> parties, Call call, Executor executor, Question<T> question) {
        Fanout<T> result = new Fanout<>(
                Collections.synchronizedSortedMap(new TreeMap<>()), Collections.synchronizedSortedMap(new TreeMap<>()));
        Map<Integer, Call> branches = new TreeMap<>();
        parties.forEach(party -> branches.put(party, call.branch()));
        CompletableFuture<?>[] tasks = new CompletableFuture<?>[branches.size()];
        int left = tasks.length;
        for (Map.Entry<Integer, Call> branch : branches.entrySet()) {
            Runnable task = () -> {
                try {
                    result.answers.put(branch.getKey(), question.ask(branch.getKey(), branch.getValue()));
                } catch (Failure failure) {
                    result.failures.put(branch.getKey(), failure);
                }
            };
            left--;
            tasks[left] = CompletableFuture.runAsync(task, left == 0 ? Runnable::run : executor);
        }
        CompletableFuture<?> all = CompletableFuture.allOf(tasks);
        try {
            all.get();
        } catch (InterruptedException e) {
            call.interrupt();
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            // It is thrown below.
        }
        try {
            // Interrupted questions end soon, and their connections must not be given back while they run.
            all.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
        return result;
    }

    /** Returns every answer, or throws the first failure. */
    public Map<Integer, T> all() throws Failure {
        if (!failures.isEmpty()) {
            throw failures.values().iterator().next();
        }
        return answers;
    }
}
