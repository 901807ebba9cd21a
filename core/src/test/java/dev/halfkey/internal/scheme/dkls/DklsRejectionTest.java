package dev.halfkey.internal.scheme.dkls;

import static dev.halfkey.internal.ot.OtFixtures.overwrite;
import static dev.halfkey.internal.ot.OtFixtures.wrongLengths;
import static dev.halfkey.internal.protocol.Check.Consequence.DISTRUST_SERVER;
import static dev.halfkey.internal.protocol.Check.Consequence.END_RUN;
import static dev.halfkey.internal.protocol.Check.Consequence.LOCK_KEY;
import static dev.halfkey.internal.scheme.dkls.Attempt.newKey;
import static dev.halfkey.testing.Expect.abort;
import static dev.halfkey.testing.Expect.flip;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.Curve;
import dev.halfkey.internal.gilboa.GilboaCheck;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.ot.OtFixtures;
import dev.halfkey.internal.ot.extension.ExtensionCheck;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.proto.dkls.SignResponse;
import dev.halfkey.proto.dkls.SignResult;
import dev.halfkey.proto.dkls.SignTicket;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Alters one thing in a message between the real parties, and expects the check and its consequence. */
class DklsRejectionTest {
    private static final Group GROUP = Group.of(Curve.P256);
    private static final ByteString Q = ByteString.copyFrom(OtFixtures.order(GROUP));

    private Simulation key;

    @BeforeEach
    void createKey() throws Abort {
        key = newKey(Curve.P256);
    }

    private void aliceRejects(Check check, Check.Consequence consequence, UnaryOperator<SignTicket.Builder> change)
            throws Abort {
        Attempt attempt = new Attempt(key);
        SignTicket altered = change.apply(attempt.offer.toBuilder()).build();
        assertEquals(
                consequence,
                abort(check, () -> attempt.respond(altered)).check().consequence());
    }

    /** Also expects that the ticket is gone, whatever the failure. */
    private void bobRejects(Check check, Check.Consequence consequence, UnaryOperator<SignResponse.Builder> change)
            throws Abort {
        Attempt attempt = new Attempt(key);
        SignResponse honest = attempt.respond();
        SignResponse altered = change.apply(honest.toBuilder()).build();
        assertEquals(
                consequence, abort(check, () -> attempt.redeem(altered)).check().consequence());
        abort(DklsCheck.DKLS_TICKET_UNUSED, () -> attempt.redeem(honest));
    }

    @Test
    void respond_alteredExtensionCheck_distrustsTheServerAndEndsTheSetup() throws Abort {
        Attempt waiting = new Attempt(key);
        aliceRejects(
                ExtensionCheck.EXTENSION_CONSISTENCY,
                DISTRUST_SERVER,
                t -> t.setExtension(t.getExtension().toBuilder()
                        .setRowCheck(flip(t.getExtension().getRowCheck(), 0))));
        abort(ExtensionCheck.EXTENSION_SETUP_LIVE, waiting::respond);
    }

    @Test
    void respond_malformedTicket_endsOnlyTheRun() throws Abort {
        for (byte[] bad : OtFixtures.badPoints(GROUP)) {
            aliceRejects(MessageCheck.POINT, END_RUN, t -> t.setPoint(ByteString.copyFrom(bad)));
        }
        ByteString otherCurve =
                ByteString.copyFrom(Group.of(Curve.P384).generator().encode());
        aliceRejects(MessageCheck.LENGTH, END_RUN, t -> t.setPoint(otherCurve));
        aliceRejects(
                MessageCheck.SCALAR,
                END_RUN,
                t -> t.setDeltas(t.getDeltas().substring(32).concat(Q)));
        aliceRejects(
                MessageCheck.LENGTH, END_RUN, t -> t.setDeltas(t.getDeltas().substring(32)));
        aliceRejects(MessageCheck.LENGTH, END_RUN, SignTicket.Builder::clearNonce);
        aliceRejects(MessageCheck.LENGTH, END_RUN, SignTicket.Builder::clearExtension);
        new Attempt(key).assertCompletes();
    }

    @Test
    void respond_ticketOfAStaleSetupOrOtherNonce_endsOnlyTheRun() throws Abort {
        SignTicket stale = new Attempt(key).offer;
        key.connect();
        aliceRejects(DklsCheck.DKLS_TICKET_ID, END_RUN, t -> stale.toBuilder());
        aliceRejects(DklsCheck.DKLS_TICKET_ID, END_RUN, t -> t.setNonce(flip(t.getNonce(), 0)));
        new Attempt(key).assertCompletes();
    }

    @Test
    void respond_ticketOfAnotherKeyGenerationOrRole_endsOnlyTheRun() throws Abort {
        Attempt attempt = new Attempt(key);
        Context own = attempt.aliceContext;
        KeyInfo info = own.key();
        Generation generation = own.generation();
        Roster swapped = new Roster(
                List.of(own.roster().parties().get(1), own.roster().parties().get(0)), true, 2);
        List<Map.Entry<KeyInfo, Generation>> others = List.of(
                Map.entry(new KeyInfo(flip(info.id(), 0), info.suite(), info.curve(), info.roster()), generation),
                Map.entry(new KeyInfo(info.id(), info.suite(), info.curve(), swapped), generation),
                Map.entry(info, generation.toBuilder().setNumber(2).build()),
                Map.entry(
                        info,
                        generation.toBuilder()
                                .setId(flip(generation.getId(), 0))
                                .build()));
        for (Map.Entry<KeyInfo, Generation> other : others) {
            attempt.aliceContext =
                    new Context(other.getKey(), other.getValue(), own.identity(), own.random(), own.workers());
            abort(DklsCheck.DKLS_TICKET_ID, attempt::respond);
        }
        attempt.aliceContext = own;
        attempt.assertCompletes();
    }

    @Test
    void sign_noTicketFromBob_isRejected() {
        abort(
                MessageCheck.SENDER,
                () -> key.clientShare().sign(key.context(Round.CLIENT), key.request(new byte[0]), Map.of()));
    }

    @Test
    void redeem_responseToAnotherTicketOrNonce_locksNothing() throws Abort {
        SignResponse replayed = new Attempt(key).respond();
        bobRejects(DklsCheck.DKLS_SESSION_ID, END_RUN, m -> replayed.toBuilder());
        bobRejects(DklsCheck.DKLS_SESSION_ID, END_RUN, m -> m.setNonce(flip(m.getNonce(), 0)));
    }

    @Test
    void redeem_responseToAnotherRequestOrAnAlteredTicket_locksNothing() throws Abort {
        Attempt attempt = new Attempt(key);
        SignResponse response = attempt.respond();
        attempt.request = key.request(new byte[] {2});
        abort(DklsCheck.DKLS_SESSION_ID, () -> attempt.redeem(response));

        for (UnaryOperator<SignTicket.Builder> change : List.<UnaryOperator<SignTicket.Builder>>of(
                t -> t.setDeltas(flip(t.getDeltas(), -1)), t -> t.setPoint(flip(t.getPoint(), 0)))) {
            Attempt next = new Attempt(key);
            SignResponse misled =
                    next.respond(change.apply(next.offer.toBuilder()).build());
            abort(DklsCheck.DKLS_SESSION_ID, () -> next.redeem(misled));
        }
    }

    /** The id in a message is a courtesy. The binding is in the hashes. */
    @Test
    void redeem_replayWithTheRightIds_locksTheKey() throws Abort {
        SignResponse old = new Attempt(key).respond();
        bobRejects(
                DklsCheck.DKLS_NONCE_PROOF,
                LOCK_KEY,
                m -> old.toBuilder().setNonce(m.getNonce()).setSid(m.getSid()));
    }

    @Test
    void redeem_alteredProofOrPoint_locksTheKey() throws Abort {
        bobRejects(DklsCheck.DKLS_NONCE_PROOF, LOCK_KEY, m -> m.setProof(flip(m.getProof(), 31)));
        bobRejects(DklsCheck.DKLS_NONCE_PROOF, LOCK_KEY, m -> m.setProof(flip(m.getProof(), 63)));
        bobRejects(DklsCheck.DKLS_NONCE_PROOF, LOCK_KEY, m -> m.setPoint(flip(m.getPoint(), 0)));
    }

    @Test
    void redeem_eitherProductAltered_locksTheKey() throws Abort {
        Check check = GilboaCheck.MULTIPLICATION_CONSISTENCY;
        bobRejects(
                check,
                LOCK_KEY,
                m -> m.setNonceProduct(m.getNonceProduct().toBuilder().setMu(Q)));
        bobRejects(
                check,
                LOCK_KEY,
                m -> m.setKeyProduct(m.getKeyProduct().toBuilder().setMu(Q)));
        bobRejects(
                check,
                LOCK_KEY,
                m -> m.clone().setNonceProduct(m.getKeyProduct()).setKeyProduct(m.getNonceProduct()));
    }

    @Test
    void redeem_alteredPhiOrShare_locksTheKey() throws Abort {
        bobRejects(DklsCheck.DKLS_SIGNATURE, LOCK_KEY, m -> m.setEtaPhi(flip(m.getEtaPhi(), -1)));
        bobRejects(DklsCheck.DKLS_SIGNATURE, LOCK_KEY, m -> m.setEtaS(flip(m.getEtaS(), -1)));
    }

    /** Each response also has a wrong proof, which would lock the key if Bob got that far. */
    @Test
    void redeem_malformedResponse_isRejectedBeforeAnyCheckThatLocks() throws Abort {
        for (byte[] bad : OtFixtures.badPoints(GROUP)) {
            malformed(MessageCheck.POINT, m -> m.setPoint(ByteString.copyFrom(bad)));
        }
        for (ByteString proof : wrongLengths(ByteString.copyFrom(new byte[64]))) {
            malformed(MessageCheck.LENGTH, m -> m.setProof(proof));
        }
        malformed(MessageCheck.LENGTH, SignResponse.Builder::clearNonce);
        malformed(MessageCheck.LENGTH, SignResponse.Builder::clearKeyProduct);
        malformed(MessageCheck.SCALAR, m -> m.setProof(Q.concat(Q)));
        malformed(MessageCheck.SCALAR, m -> m.setEtaPhi(Q));
        malformed(MessageCheck.SCALAR, m -> m.setEtaS(Q));
        malformed(
                MessageCheck.SCALAR,
                m -> m.setKeyProduct(m.getKeyProduct().toBuilder()
                        .setRows(overwrite(m.getKeyProduct().getRows(), 1023 * 32, Q.toByteArray()))));
    }

    private void malformed(Check check, UnaryOperator<SignResponse.Builder> change) throws Abort {
        bobRejects(check, END_RUN, m -> change.apply(m.setProof(flip(m.getProof(), -1))));
    }

    @Test
    void accept_alteredSignature_releasesNothing() throws Abort {
        // The last bytes of r and of s, and the recovery id.
        for (int index : new int[] {31, 63, 64}) {
            Attempt attempt = new Attempt(key);
            SignResult honest = attempt.redeem(attempt.respond());
            SignResult altered = honest.toBuilder()
                    .setSignature(flip(honest.getSignature(), index))
                    .build();
            Abort abort = abort(DklsCheck.DKLS_RETURNED_SIGNATURE, () -> attempt.accept(altered));
            assertEquals(END_RUN, abort.check().consequence());
            abort(MessageCheck.ROUND_UNUSED, () -> attempt.accept(honest));
        }
    }

    @Test
    void accept_validSignatureOfAnotherRun_isRejected() throws Abort {
        Attempt earlier = new Attempt(key);
        SignResult result = earlier.redeem(earlier.respond());
        Attempt attempt = new Attempt(key);
        attempt.respond();
        abort(DklsCheck.DKLS_RETURNED_SIGNATURE, () -> attempt.accept(result));
    }
}
