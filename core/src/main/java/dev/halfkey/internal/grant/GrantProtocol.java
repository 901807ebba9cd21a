package dev.halfkey.internal.grant;

import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.proto.grant.GrantClosing;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Arrays;
import java.util.Map;

/**
 * A refresh into a new sharing, and one more round trip that carries the confirmation and the sealed share. The server
 * has its result only then, so it stores all of a grant or nothing.
 */
public final class GrantProtocol {
    /** Four times the largest share, which is Lindell's on P-521. */
    static final int MAX_SEALED_BYTES = 8 << 10;

    /** The server's result. The confirmation has been checked. */
    public record Granted(ServerShare share, ByteString confirmation, ByteString sealedShare) {}

    private GrantProtocol() {}

    /** Starts the owner's side, in the context of the new sharing. The owner keeps nothing of the new share. */
    public static Step<GrantTerms> owner(ClientShare parent, Context next, GrantTerms terms, ByteString encryptionKey) {
        return new Owner(next, terms, encryptionKey).after(parent.refresh(next));
    }

    /** Starts the server's side, in the context of the new sharing. */
    public static Round<Granted> server(ServerShare parent, Context next) {
        return awaitRefresh(parent.refresh(next), next);
    }

    private record Owner(Context context, GrantTerms terms, ByteString encryptionKey) {
        Step<GrantTerms> after(Step<ClientShare> refresh) {
            if (refresh.isFinished()) {
                return close(refresh.result());
            }
            return Step.send(refresh.messages(), new Turn<>(Roster.BOB) {
                @Override
                protected Step<GrantTerms> advance(ByteString message) throws Abort {
                    return after(refresh.next().receive(Map.of(Roster.BOB, message)));
                }
            });
        }

        private Step<GrantTerms> close(ClientShare share) {
            byte[] encoded = share.encode();
            byte[] randomness = context.randomBytes(ShareEncryption.KEY_BYTES);
            GrantClosing closing = GrantClosing.newBuilder()
                    .setConfirmation(share.confirmation())
                    .setSealedShare(terms.seal(encryptionKey, encoded, randomness))
                    .build();
            Arrays.fill(encoded, (byte) 0);
            Arrays.fill(randomness, (byte) 0);
            return Step.send(Map.of(Roster.BOB, closing.toByteString()), new Turn<>(Roster.BOB) {
                @Override
                protected Step<GrantTerms> advance(ByteString message) throws Abort {
                    Decode.bytes(message, 0);
                    return Step.finish(terms);
                }
            });
        }
    }

    private static Round<Granted> awaitRefresh(Round<ServerShare> refresh, Context context) {
        return new Turn<>(Round.CLIENT) {
            @Override
            protected Step<Granted> advance(ByteString message) throws Abort {
                Step<ServerShare> step = refresh.receive(Map.of(Round.CLIENT, message));
                return Step.send(
                        step.messages(),
                        step.isFinished() ? awaitClosing(step.result(), context) : awaitRefresh(step.next(), context));
            }
        };
    }

    private static Round<Granted> awaitClosing(ServerShare share, Context context) {
        return new Turn<>(Round.CLIENT) {
            @Override
            protected Step<Granted> advance(ByteString message) throws Abort {
                GrantClosing closing = Decode.message(GrantClosing.parser(), message);
                share.checkConfirmation(context, closing.getConfirmation());
                int size = closing.getSealedShare().size();
                MessageCheck.LENGTH.require(size > ShareEncryption.KEY_BYTES && size <= MAX_SEALED_BYTES);
                return Step.finish(
                        Map.of(Round.CLIENT, ByteString.EMPTY),
                        new Granted(share, closing.getConfirmation(), closing.getSealedShare()));
            }
        };
    }
}
