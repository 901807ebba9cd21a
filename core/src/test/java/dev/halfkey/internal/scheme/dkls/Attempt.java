package dev.halfkey.internal.scheme.dkls;

import dev.halfkey.Curve;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.ClientShare.Offer;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.RawSignature;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.proto.dkls.SignResponse;
import dev.halfkey.proto.dkls.SignResult;
import dev.halfkey.proto.dkls.SignTicket;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Independent;
import java.security.SecureRandom;
import java.util.Map;

/** One signature by the real parties, a message at a time, so that a test can step in between. */
final class Attempt {
    final Simulation key;
    final BobTicket ticket;
    final SignTicket offer;
    SignRequest request;
    Context aliceContext;
    private Round<RawSignature> alice;

    Attempt(Simulation key) throws Abort {
        this.key = key;
        ticket = (BobTicket) key.issueTicket(Roster.BOB);
        offer = Decode.message(SignTicket.parser(), ticket.message());
        request = key.request(new byte[] {1});
        aliceContext = key.context(Round.CLIENT);
    }

    static Simulation newKey(Curve curve) throws Abort {
        return Simulation.twoParty(new DklsSuite(), curve).create();
    }

    static void assertValid(SignRequest request, RawSignature signature) {
        Independent.assertValid(
                request.key().publicKey().group().curve(),
                request.key().publicKey().encode(),
                request.input().toByteArray(),
                signature.raw(),
                signature.recoveryId());
    }

    Attempt aliceDrawsFrom(SecureRandom random) {
        Context old = aliceContext;
        aliceContext = new Context(old.key(), old.generation(), old.identity(), random, old.workers());
        return this;
    }

    SignResponse respond(SignTicket to) throws Abort {
        Step<RawSignature> step = key.clientShare()
                .sign(aliceContext, request, Map.of(Roster.BOB, new Offer(to.toByteString(), key.clientSetup())));
        alice = step.next();
        return Decode.message(SignResponse.parser(), step.messageFor(Roster.BOB));
    }

    SignResponse respond() throws Abort {
        return respond(offer);
    }

    SignResult redeem(SignResponse response) throws Abort {
        ByteString answer = ticket.redeem(request)
                .receive(Map.of(Round.CLIENT, response.toByteString()))
                .messageFor(Round.CLIENT);
        return Decode.message(SignResult.parser(), answer);
    }

    RawSignature accept(SignResult result) throws Abort {
        return alice.receive(Map.of(Roster.BOB, result.toByteString())).result();
    }

    void assertCompletes() throws Abort {
        assertValid(request, accept(redeem(respond())));
    }
}
