package dev.halfkey.internal.relay;

import static dev.halfkey.internal.scheme.threshold.Fixtures.alter;
import static dev.halfkey.internal.scheme.threshold.Fixtures.assertAborts;
import static dev.halfkey.internal.scheme.threshold.Fixtures.assertBlames;
import static dev.halfkey.internal.scheme.threshold.Fixtures.parties;
import static dev.halfkey.internal.scheme.threshold.Fixtures.peers;
import static dev.halfkey.internal.scheme.threshold.Fixtures.range;
import static dev.halfkey.testing.Expect.flip;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.Curve;
import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.simulation.Network;
import dev.halfkey.internal.simulation.Network.Hop;
import dev.halfkey.internal.simulation.Network.Phase;
import dev.halfkey.internal.simulation.Network.Tap;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.proto.relay.GreetingList;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Three servers, and a client that holds no share and does what it likes with their messages. */
class RelayTest {
    private static final Simulation KEY = parties(Curve.P256, 3, 3, false);
    private static final Transcript CTX = KEY.context(0).transcript("gossip", null, ByteString.EMPTY);
    private static final UnaryOperator<Fields> REQUEST = fields -> fields.add("request");

    private final List<Greeting> greetings = List.of(greet(0), greet(1), greet(2));

    @Test
    void run_honestClient_deliversEachMessageToItsRecipient() throws Abort {
        Network.Outcome<Map<Integer, ByteString>, Map<Integer, ByteString>> outcome = run(Tap.NONE);

        assertEquals("0>1 2>1 ", outcome.client().get(1).toStringUtf8());
        assertEquals("0>2 1>2 ", outcome.servers().get(0).get(2).toStringUtf8());
    }

    @ParameterizedTest
    @CsvSource({"1, 5", "1, -1", "2, 5", "2, -1", "3, 5", "3, -1"})
    void server_editedPayloadOrSignature_abortsAndBlamesNobody(int trip, int position) {
        Tap tap = alter(toServer(trip, 1), message -> flip(message, position));

        assertAborts(RelayCheck.RELAY_ENVELOPE_SIGNATURE, () -> run(tap));
    }

    @Test
    void server_envelopeMeantForAnother_aborts() throws Abort {
        List<Step<Map<Integer, ByteString>>> steps = firstRound(Gossip::start);
        Envelope zeroToTwo = envelope(steps.get(0), 2, 1);

        assertAborts(
                RelayCheck.RELAY_ENVELOPE_SIGNATURE, () -> send(steps.get(1), zeroToTwo, envelope(steps.get(2), 2, 1)));
    }

    @Test
    void server_ownEnvelopeReflected_aborts() throws Abort {
        List<Step<Map<Integer, ByteString>>> steps = firstRound(Gossip::start);
        Envelope oneToZero = envelope(steps.get(1), 2, 0);

        assertAborts(
                RelayCheck.RELAY_ENVELOPE_SIGNATURE, () -> send(steps.get(1), oneToZero, envelope(steps.get(2), 2, 1)));
    }

    @Test
    void server_sendersSwapped_aborts() throws Abort {
        List<Step<Map<Integer, ByteString>>> steps = firstRound(Gossip::start);

        assertAborts(
                RelayCheck.RELAY_ENVELOPE_SIGNATURE,
                () -> send(steps.get(1), envelope(steps.get(2), 2, 1), envelope(steps.get(0), 2, 0)));
    }

    @Test
    void server_envelopesOfAnEarlierRoundOrRun_aborts() throws Abort {
        Map<Hop, ByteString> seen = new HashMap<>();
        Tap repeatRound = (hop, message) -> {
            seen.put(hop, message);
            return hop.equals(toServer(3, 1)) ? seen.get(toServer(2, 1)) : message;
        };
        assertAborts(RelayCheck.RELAY_ENVELOPE_SIGNATURE, () -> run(repeatRound));

        Tap repeatRun = alter(toServer(2, 1), message -> seen.get(toServer(2, 1)));
        assertAborts(RelayCheck.RELAY_ENVELOPE_SIGNATURE, () -> new RelayTest().run(repeatRun));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void server_droppedOrAddedEnvelope_aborts(int count) throws Abort {
        List<Step<Map<Integer, ByteString>>> steps = firstRound(Gossip::start);
        Envelope[] envelopes = new Envelope[count];
        Arrays.fill(envelopes, envelope(steps.get(0), 2, 0));

        assertAborts(MessageCheck.LENGTH, () -> send(steps.get(1), envelopes));
    }

    @Test
    void server_greetingWithTheClientsKey_abortsAndBlamesNobody() {
        ByteString forged = flip(greetings.get(2).message(), 40);

        assertAborts(
                RelayCheck.RELAY_GREETING_SIGNATURE, () -> open(1, list("000102", message(0), message(1), forged)));
    }

    @Test
    void server_greetingForAnotherOperationOrParty_aborts() {
        Transcript other = KEY.context(0).transcript("other", null, ByteString.EMPTY);
        ByteString foreign = new Greeting(KEY.context(2), other).message();

        assertAborts(
                RelayCheck.RELAY_GREETING_SIGNATURE, () -> open(1, list("000102", message(0), message(1), foreign)));
        assertAborts(
                RelayCheck.RELAY_GREETING_SIGNATURE, () -> open(1, list("000102", message(2), message(1), message(0))));
    }

    @Test
    void server_ownGreetingReplacedByAnOlderOne_aborts() {
        ByteString older = greet(1).message();

        assertAborts(RelayCheck.RELAY_OWN_GREETING, () -> open(1, list("000102", message(0), older, message(2))));
    }

    @Test
    void server_leftOffTheList_aborts() {
        ByteString list = list("0002", message(0), message(2));

        assertAborts(RelayCheck.RELAY_OWN_GREETING, () -> Greetings.decode(greetings.get(1), list, 2));
    }

    @Test
    void server_tooFewPartiesOrGreetings_aborts() {
        assertAborts(RelayCheck.RELAY_PARTY_COUNT, () -> open(1, list("0001", message(0), message(1))));
        assertAborts(MessageCheck.LENGTH, () -> open(1, list("000102", message(0), message(1))));
    }

    /** Both of party 2's greetings are genuine, so the split shows only in the next round. */
    @Test
    void server_shownOtherGreetingsThanItsPeers_rejectsTheirEnvelopes() throws Abort {
        Step<Map<Integer, ByteString>> zero = open(0, everyone());
        Step<Map<Integer, ByteString>> two = open(2, everyone());
        Step<Map<Integer, ByteString>> one = open(1, list("000102", message(0), message(1), greet(2).message()));

        assertAborts(RelayCheck.RELAY_ENVELOPE_SIGNATURE, () -> send(one, envelope(zero, 2, 0), envelope(two, 2, 1)));
    }

    @Test
    void server_peerKeyOfSmallOrder_blamesThePeer() {
        ByteString body = ByteString.copyFrom(new byte[64]);
        ByteString weak = body.concat(KEY.context(2)
                .identity()
                .sign(CTX.hash("greeting").add(2).add(body).digest()));

        assertBlames(RelayCheck.RELAY_KEY_AGREEMENT, 2, () -> open(1, list("000102", message(0), message(1), weak)));
    }

    /** A key for each direction keeps even a corrupt peer from signing a party's own ciphertext back to it. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void server_signedButReflectedOrShortCiphertext_blamesTheSender(boolean reflect) throws Abort {
        List<Step<Map<Integer, ByteString>>> steps = firstRound(Gossip::start);
        ByteString payload = reflect ? envelope(steps.get(1), 2, 0).payload() : ByteString.EMPTY;

        assertBlames(
                RelayCheck.RELAY_DECRYPTION,
                0,
                () -> send(steps.get(1), signedBy(0, 1, 1, payload), envelope(steps.get(2), 2, 1)));
    }

    /** Party 0 signs two messages, and the client shows one to each honest party. Party 0 then agrees with both. */
    @Test
    void echo_equivocation_stopsEveryHonestParty() throws Abort {
        List<Step<Map<Integer, ByteString>>> steps = firstRound(peers -> Gossip.broadcast(peers, ByteString.EMPTY));
        Step<Map<Integer, ByteString>> one =
                send(steps.get(1), signedBy(0, 1, -1, ByteString.copyFromUtf8("yes")), envelope(steps.get(2), 1, 0));
        Step<Map<Integer, ByteString>> two =
                send(steps.get(2), signedBy(0, 1, -1, ByteString.copyFromUtf8("no")), envelope(steps.get(1), 1, 0));
        Envelope viewOfOne = envelope(one, 1, 0);
        Envelope viewOfTwo = envelope(two, 1, 0);

        assertAborts(RelayCheck.RELAY_ECHO, () -> send(one, signedBy(0, 2, -1, viewOfOne.payload()), viewOfTwo));
        assertAborts(RelayCheck.RELAY_ECHO, () -> send(two, signedBy(0, 2, -1, viewOfTwo.payload()), viewOfOne));
    }

    @Test
    void client_falseEcho_blamesTheServer() throws Abort {
        ByteString lie = Envelope.encode(List.of(signedBy(2, 3, -1, ByteString.copyFrom(new byte[32]))));

        assertBlames(RelayCheck.RELAY_ECHO, 2, () -> run(alter(fromServer(2, 2), message -> lie)));
    }

    /** In the first trip the spoiled envelope is one that the client cannot read. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void client_badlySignedEnvelope_blamesTheServer(int trip) {
        Tap tap = alter(fromServer(trip, 1), message -> flip(message, -1));

        assertBlames(RelayCheck.RELAY_ENVELOPE_SIGNATURE, 1, () -> run(tap));
    }

    @Test
    void client_malformedEnvelopes_blamesTheServer() {
        Tap cut = alter(fromServer(0, 2), message -> message.substring(0, 20));
        Tap empty = alter(fromServer(0, 2), message -> ByteString.EMPTY);

        assertBlames(MessageCheck.SYNTAX, 2, () -> run(cut));
        assertBlames(MessageCheck.LENGTH, 2, () -> new RelayTest().run(empty));
    }

    @Test
    void client_badGreeting_blamesTheServer() {
        Context client = KEY.context(Round.CLIENT);

        assertBlames(
                RelayCheck.RELAY_GREETING_SIGNATURE,
                2,
                () -> Greetings.collect(client, CTX, Map.of(1, message(1), 2, flip(message(2), 0)), null));
        assertBlames(MessageCheck.LENGTH, 1, () -> Greetings.collect(client, CTX, Map.of(1, ByteString.EMPTY), null));
    }

    private static Greeting greet(int party) {
        return new Greeting(KEY.context(party), CTX);
    }

    private ByteString message(int party) {
        return greetings.get(party).message();
    }

    private ByteString everyone() {
        return list("000102", message(0), message(1), message(2));
    }

    private static ByteString list(String parties, ByteString... messages) {
        return GreetingList.newBuilder()
                .setParties(ByteString.fromHex(parties))
                .setGreetings(ByteString.copyFrom(List.of(messages)))
                .build()
                .toByteString();
    }

    private <T> Round<T> server(int party, Peers.Protocol<T> protocol) {
        return new ServerRelay<>(greetings.get(party), 3, REQUEST, protocol, Function.identity());
    }

    private Step<Map<Integer, ByteString>> open(int party, ByteString list) throws Abort {
        return server(party, Gossip::start).receive(Map.of(Round.CLIENT, list));
    }

    private <T> List<Step<T>> firstRound(Peers.Protocol<T> protocol) throws Abort {
        List<Step<T>> steps = new ArrayList<>();
        for (int party : range(3)) {
            steps.add(server(party, protocol).receive(Map.of(Round.CLIENT, everyone())));
        }
        return steps;
    }

    private static Envelope envelope(Step<?> step, int count, int position) throws Abort {
        return Envelope.decode(step.messageFor(Round.CLIENT), count).get(position);
    }

    private static <T> Step<T> send(Step<T> server, Envelope... envelopes) throws Abort {
        return server.next().receive(Map.of(Round.CLIENT, Envelope.encode(List.of(envelopes))));
    }

    /** Signs as a corrupt party would. */
    private Envelope signedBy(int sender, int round, int recipient, ByteString payload) throws Abort {
        Transcript sid = Greetings.decode(greetings.get(sender), everyone(), 3).sid(REQUEST);
        byte[] signed = sid.hash("envelope")
                .add(round)
                .add(sender)
                .add(recipient)
                .add(payload)
                .digest();
        return new Envelope(payload, KEY.context(sender).identity().sign(signed));
    }

    private Network.Outcome<Map<Integer, ByteString>, Map<Integer, ByteString>> run(Tap tap) throws Abort {
        Map<Integer, Round<Map<Integer, ByteString>>> servers = new HashMap<>();
        range(3).forEach(party -> servers.put(party, server(party, Gossip::start)));
        Step<Map<Integer, ByteString>> client = ClientRelay.start(
                KEY.context(Round.CLIENT),
                CTX,
                Map.of(0, message(0), 1, message(1), 2, message(2)),
                REQUEST,
                Gossip::start,
                (heard, reports) -> heard);
        return Network.run(Phase.SIGN, client, servers, tap);
    }

    private static Hop toServer(int trip, int server) {
        return new Hop(Phase.SIGN, trip, server, true);
    }

    private static Hop fromServer(int trip, int server) {
        return new Hop(Phase.SIGN, trip, server, false);
    }
}
