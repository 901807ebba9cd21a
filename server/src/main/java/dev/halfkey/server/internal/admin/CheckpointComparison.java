package dev.halfkey.server.internal.admin;

import dev.halfkey.server.internal.admin.Checkpoint.Point;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares a log or an export with checkpoints, entry by entry. Those that end before it starts are passed over. */
final class CheckpointComparison {
    private final Deque<Checkpoint> ahead = new ArrayDeque<>();
    private long matchedId;
    private Point last;
    private @Nullable String problem;

    CheckpointComparison(List<Checkpoint> checkpoints, Point start) {
        checkpoints.stream()
                .filter(checkpoint -> checkpoint.end().id() >= start.id())
                .sorted(Comparator.comparingLong(checkpoint -> checkpoint.end().id()))
                .forEach(ahead::add);
        if (ahead.isEmpty() && !checkpoints.isEmpty()) {
            throw Control.bad("Every checkpoint ends among the entries up to " + start.id()
                    + ", which were pruned. Give a later one.");
        }
        matchedId = start.id();
        last = start;
        next(start.id(), start.hash());
    }

    /** Takes the next entry's id, and the hash up to it. */
    void next(long id, ByteString hash) {
        last = new Point(id, hash);
        while (problem == null && !ahead.isEmpty() && ahead.element().end().id() <= id) {
            Checkpoint checkpoint = ahead.remove();
            if (checkpoint.end().equals(last)) {
                matchedId = id;
            } else {
                problem = "An entry " + (matchedId == 0 ? "" : "after entry " + matchedId + " and ") + "up to entry "
                        + checkpoint.end().id() + " was changed, removed, added or moved: they differ from the"
                        + " checkpoint of " + checkpoint.time() + ".";
            }
        }
    }

    /** Says what is wrong, once there are no more entries. */
    Optional<String> problem() {
        if (problem != null || ahead.isEmpty()) {
            return Optional.ofNullable(problem);
        }
        Checkpoint latest = ahead.getLast();
        return Optional.of("The entries after entry " + last.id() + " are missing: the checkpoint of " + latest.time()
                + " goes on to entry " + latest.end().id() + ".");
    }
}
