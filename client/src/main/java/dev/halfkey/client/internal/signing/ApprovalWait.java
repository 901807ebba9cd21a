package dev.halfkey.client.internal.signing;

import dev.halfkey.ErrorCode;
import dev.halfkey.SignatureValue;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.internal.codec.ApprovalHashes;
import dev.halfkey.proto.wire.AwaitedApproval;
import dev.halfkey.shaded.protobuf.ByteString;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Asks again until a request is approved, denied or expired. Between questions it holds nothing. */
public record ApprovalWait(Consumer<SigningException> onPending) {
    /** One try at the signature. */
    public interface Attempt {
        /** If {@code askFirst} is set, it spends no ticket and no approval until enough servers would sign. */
        SignatureValue sign(boolean askFirst);
    }

    private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(5);

    /** Asking after the expiry would open the request again, so the last question comes this long before it. */
    private static final long MARGIN = TimeUnit.SECONDS.toNanos(1);

    /** Keeps a server's figure from overflowing. */
    private static final long MOST_MILLIS = Duration.ofDays(365).toMillis();

    /** Signs. Once a request is pending, it also waits out a server that is busy or restarting. */
    public SignatureValue run(Attempt attempt) {
        ByteString id = ByteString.EMPTY;
        long expiry = 0;
        for (long pause = FIRST_PAUSE; ; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
            try {
                return attempt.sign(!id.isEmpty());
            } catch (SigningException e) {
                if (e.getCause() instanceof Failure failure && failure.awaitsApproval()) {
                    AwaitedApproval awaited = failure.error().getApproval();
                    long until = System.nanoTime()
                            + TimeUnit.MILLISECONDS.toNanos(Math.min(awaited.getMillisLeft(), MOST_MILLIS));
                    if (id.isEmpty()) {
                        onPending.accept(e);
                    }
                    expiry = id.isEmpty() || until - expiry < 0 ? until : expiry;
                    id = awaited.getId();
                } else if (id.isEmpty() || !e.isRetryable()) {
                    throw e;
                }
                long left = expiry - System.nanoTime();
                if (left <= MARGIN) {
                    sleep(left);
                    throw e.isRetryable() ? e : expired(id);
                }
                sleep(Math.min(pause, left - MARGIN));
            }
        }
    }

    private static SigningException expired(ByteString id) {
        return new SigningException(
                ErrorCode.REFUSED,
                "Request " + ApprovalHashes.text(id) + " was not approved in time. Sign again to open it again.");
    }

    private static void sleep(long nanos) {
        try {
            TimeUnit.NANOSECONDS.sleep(nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.interrupted().toException();
        }
    }
}
