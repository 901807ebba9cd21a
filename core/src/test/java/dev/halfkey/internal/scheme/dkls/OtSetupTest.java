package dev.halfkey.internal.scheme.dkls;

import static dev.halfkey.internal.ot.OtFixtures.seeded;
import static dev.halfkey.internal.scheme.dkls.Attempt.newKey;
import static dev.halfkey.testing.Expect.abort;
import static dev.halfkey.testing.Expect.flip;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.halfkey.Curve;
import dev.halfkey.internal.ot.base.BaseOtCheck;
import dev.halfkey.internal.ot.extension.ExtensionCheck;
import dev.halfkey.internal.ot.tree.TreeCheck;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Link;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Setup;
import dev.halfkey.internal.simulation.Network;
import dev.halfkey.internal.simulation.Network.Hop;
import dev.halfkey.internal.simulation.Network.Phase;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The six messages of a setup, between the real parties. */
class OtSetupTest {
    private Simulation key;

    @BeforeEach
    void createKey() throws Abort {
        key = newKey(Curve.P256);
    }

    private static Hop hop(int message) {
        return new Hop(Phase.SETUP, message / 2, Roster.BOB, message % 2 == 0);
    }

    private void assertRejected(Check check, int message, UnaryOperator<ByteString> change) {
        key.tap((hop, bytes) -> hop.equals(hop(message)) ? change.apply(bytes) : bytes);
        boolean provesCheating = check == BaseOtCheck.BASE_OT_CHALLENGE || check == TreeCheck.TREE_LEAVES;
        assertEquals(
                provesCheating ? Check.Consequence.DISTRUST_SERVER : Check.Consequence.END_RUN,
                abort(check, key::connect).check().consequence());
    }

    private Link link(int client, int server) {
        Context context = key.context(Roster.BOB);
        var parties = context.roster().parties();
        return new Link(context.group(), parties.get(client), parties.get(server), context.random());
    }

    private static Network.Outcome<Setup, Setup> connect(Link alice, Link bob) throws Abort {
        Setup.Protocol protocol = new DklsSuite().setup().orElseThrow();
        return Network.run(
                Phase.SETUP, protocol.client(alice), Map.of(Roster.BOB, protocol.server(bob)), Network.Tap.NONE);
    }

    @Test
    void connect_anyMessageFromAnEarlierRun_isRejected() throws Abort {
        Map<Hop, ByteString> earlier = new HashMap<>();
        key.tap((hop, message) -> earlier.computeIfAbsent(hop, unused -> message))
                .connect();
        Check[] checks = {
            BaseOtCheck.BASE_OT_PROOF,
            BaseOtCheck.BASE_OT_PROOF,
            BaseOtCheck.BASE_OT_RESPONSE,
            BaseOtCheck.BASE_OT_RESPONSE,
            BaseOtCheck.BASE_OT_RESPONSE,
            BaseOtCheck.BASE_OT_CHALLENGE
        };
        for (int message = 0; message < checks.length; message++) {
            ByteString replayed = earlier.get(hop(message));
            assertRejected(checks[message], message, fresh -> replayed);
        }
    }

    @Test
    void connect_anyMessageEmpty_isRejected() {
        for (int message = 0; message < 6; message++) {
            assertRejected(MessageCheck.LENGTH, message, bytes -> ByteString.EMPTY);
        }
    }

    @Test
    void connect_alteredTree_isRejected() {
        assertRejected(TreeCheck.TREE_LEAVES, 5, bytes -> flip(bytes, -1));
    }

    @Test
    void connect_sidesDisagreeOnWhoIsWho_isRejected() {
        abort(BaseOtCheck.BASE_OT_PROOF, () -> connect(link(0, 1), link(1, 0)));
    }

    @Test
    void connect_sameNoncesAndOtherSeeds_giveAnotherId() throws Abort {
        // The id is all that ties an extension's challenge to the seeds.
        assertEquals(idWithTreesFrom(3), idWithTreesFrom(3));
        assertNotEquals(idWithTreesFrom(3), idWithTreesFrom(4));
    }

    /** Runs a setup in which only the roots of Bob's trees depend on the seed. */
    private ByteString idWithTreesFrom(int seed) throws Abort {
        Link link = link(0, 1);
        Random source = new Random(2);
        SecureRandom bobRandom = new SecureRandom() {
            @Override
            public void nextBytes(byte[] bytes) {
                source.nextBytes(bytes);
            }
        };
        Setup.Protocol protocol = new DklsSuite().setup().orElseThrow();
        Network.Outcome<Setup, Setup> outcome = Network.run(
                Phase.SETUP,
                protocol.client(new Link(link.group(), link.client(), link.server(), seeded(1))),
                Map.of(Roster.BOB, protocol.server(new Link(link.group(), link.client(), link.server(), bobRandom))),
                (hop, message) -> {
                    if (hop.equals(hop(4))) {
                        source.setSeed(seed);
                    }
                    return message;
                });
        ByteString id = AliceSetup.of(outcome.client(), link.group()).id();
        assertEquals(
                id, BobSetup.of(outcome.servers().get(Roster.BOB), link.group()).id());
        return id;
    }

    @Test
    void wipe_eitherSide_failsEveryLaterUse() throws Abort {
        Attempt attempt = new Attempt(key);
        key.clientSetup().wipe();
        abort(ExtensionCheck.EXTENSION_SETUP_LIVE, attempt::respond);

        Setup bob = connect(link(0, 1), link(0, 1)).servers().get(Roster.BOB);
        bob.wipe();
        assertThrows(
                IllegalStateException.class,
                () -> key.serverShare(Roster.BOB).issueTicket(key.context(Roster.BOB), bob));
    }
}
