package dev.halfkey.internal.scheme.twoparty;

import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.proto.twoparty.Closing;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.MessageLite;
import java.security.MessageDigest;
import java.util.Map;
import java.util.function.Function;

/** The end of every run: the scheme's {@link KeySetup}, and then proof that both sides saw the same things. */
final class Confirmation {
    private final TwoPartySuite suite;
    private final Agreement agreement;
    private final byte[] history;

    private Confirmation(TwoPartySuite suite, Agreement agreement, byte[] history) {
        this.suite = suite;
        this.agreement = agreement;
        this.history = history;
    }

    /** Sends Alice's opening, which is built around her first setup message, and runs her side to the end. */
    static Step<ClientShare> client(
            TwoPartySuite suite, Agreement agreement, Function<ByteString, MessageLite> opening) {
        Step<ByteString> setup = suite.keySetup().client(agreement);
        ByteString first = setup.messageFor(Roster.BOB);
        return Step.send(
                Map.of(Roster.BOB, opening.apply(first).toByteString()),
                begin(suite, agreement, Roster.ALICE).awaitServer(first, setup.next()));
    }

    /** Answers the setup message of an opening that Bob has accepted, and runs his side to the end. */
    static Step<ServerShare> server(TwoPartySuite suite, Agreement agreement, ByteString first) throws Abort {
        return begin(suite, agreement, Roster.BOB).answer(suite.keySetup().server(agreement), first);
    }

    private static Confirmation begin(TwoPartySuite suite, Agreement agreement, int party) {
        Point own = agreement.context().group().multiplyBase(agreement.secret());
        byte[] history = agreement
                .sid()
                .hash("agreed")
                .add(party == Roster.ALICE ? own : agreement.peerShare())
                .add(party == Roster.ALICE ? agreement.peerShare() : own)
                .add(agreement.chainCode())
                .digest();
        return new Confirmation(suite, agreement, history);
    }

    private Round<ClientShare> awaitServer(ByteString sent, Round<ByteString> setup) {
        return new Turn<>(Roster.BOB) {
            @Override
            protected Step<ClientShare> advance(ByteString bytes) throws Abort {
                Closing message = Decode.message(Closing.parser(), bytes);
                Step<ByteString> step = setup.receive(Map.of(Roster.BOB, message.getSetup()));
                Confirmation now = after(sent, message.getSetup());
                if (!step.isFinished()) {
                    ByteString next = step.messageFor(Roster.BOB);
                    return send(Closing.newBuilder().setSetup(next).build(), now.awaitServer(next, step.next()));
                }
                TwoPartyCheck.SERVER_CONFIRMATION.require(MessageDigest.isEqual(
                        now.by(Roster.BOB), message.getConfirmation().toByteArray()));
                return Step.finish(suite.newClientShare(now.half(Roster.ALICE, step.result())));
            }
        };
    }

    private Step<ServerShare> answer(Round<ByteString> setup, ByteString received) throws Abort {
        Step<ByteString> step = setup.receive(Map.of(Round.CLIENT, received));
        Closing.Builder reply = Closing.newBuilder().setSetup(step.messageFor(Round.CLIENT));
        Confirmation now = after(received, reply.getSetup());
        if (step.isFinished()) {
            reply.setConfirmation(ByteString.copyFrom(now.by(Roster.BOB)));
            return Step.finish(
                    Map.of(Round.CLIENT, reply.build().toByteString()),
                    suite.newServerShare(now.half(Roster.BOB, step.result())));
        }
        return Step.send(Map.of(Round.CLIENT, reply.build().toByteString()), new Turn<>(Round.CLIENT) {
            @Override
            protected Step<ServerShare> advance(ByteString bytes) throws Abort {
                return now.answer(
                        step.next(), Decode.message(Closing.parser(), bytes).getSetup());
            }
        });
    }

    /** Adds one round trip of the setup to the history, as its bytes travelled. */
    private Confirmation after(ByteString fromClient, ByteString fromServer) {
        byte[] longer = agreement
                .sid()
                .hash("history")
                .add(history)
                .add(fromClient)
                .add(fromServer)
                .digest();
        return new Confirmation(suite, agreement, longer);
    }

    /** Returns a party's confirmation. The party is hashed so that Alice cannot confirm by echoing Bob. */
    private byte[] by(int party) {
        return agreement
                .sid()
                .hash("confirm")
                .add(party)
                .add(history)
                .add(agreement.publicKey())
                .digest();
    }

    private KeyHalf half(int party, ByteString setup) {
        return new KeyHalf(
                party,
                agreement.secret(),
                agreement.peerShare(),
                agreement.publicKey(),
                ByteString.copyFrom(agreement.chainCode()),
                ByteString.copyFrom(by(Roster.ALICE)),
                setup);
    }
}
