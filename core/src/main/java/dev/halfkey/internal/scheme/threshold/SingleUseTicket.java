package dev.halfkey.internal.scheme.threshold;

import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Ticket;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A ticket that hands its secrets to the first request, from whichever thread, and then holds none. */
public final class SingleUseTicket implements Ticket {
    /** The secrets behind a ticket. */
    public interface Signer {
        /** Returns the round that awaits the client's first message. */
        Round<Signed> start(SignRequest request) throws Abort;
    }

    private final ByteString message;
    private final AtomicReference<@Nullable Signer> unspent;

    /** Pairs a message with its secrets. */
    public SingleUseTicket(ByteString message, Signer signer) {
        this.message = message;
        this.unspent = new AtomicReference<>(signer);
    }

    @Override
    public ByteString message() {
        return message;
    }

    @Override
    public Round<Signed> redeem(SignRequest request) throws Abort {
        Signer signer = unspent.getAndSet(null);
        ThresholdCheck.THRESHOLD_TICKET_UNUSED.require(signer != null);
        return Objects.requireNonNull(signer).start(request);
    }
}
