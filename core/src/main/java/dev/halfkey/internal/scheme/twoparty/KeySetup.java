package dev.halfkey.internal.scheme.twoparty;

import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;

/**
 * What a scheme runs for each new generation, after the shares are settled and before they are confirmed. Its first
 * message travels with Alice's opening and its last with Bob's confirmation. Each side's result is stored with its
 * share, as {@link KeyHalf#setup}.
 */
public interface KeySetup {
    /** For a scheme that adds nothing: one empty message each way. */
    KeySetup NONE = new KeySetup() {
        @Override
        public Step<ByteString> client(Agreement agreement) {
            return Step.send(Map.of(Roster.BOB, ByteString.EMPTY), awaitNothing(Roster.BOB, Map.of()));
        }

        @Override
        public Round<ByteString> server(Agreement agreement) {
            return awaitNothing(Round.CLIENT, Map.of(Round.CLIENT, ByteString.EMPTY));
        }
    };

    /** Starts Alice's side. */
    Step<ByteString> client(Agreement agreement);

    /** Starts Bob's side. */
    Round<ByteString> server(Agreement agreement);

    private static Round<ByteString> awaitNothing(int peer, Map<Integer, ByteString> answer) {
        return new Turn<>(peer) {
            @Override
            protected Step<ByteString> advance(ByteString message) throws Abort {
                Decode.bytes(message, 0);
                return Step.finish(answer, ByteString.EMPTY);
            }
        };
    }
}
