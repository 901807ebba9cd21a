package dev.halfkey.internal.relay;

import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.sharing.Committee;
import dev.halfkey.proto.relay.GreetingList;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Round 0 of a run, checked: who takes part, and the greeting of each. */
public final class Greetings {
    private final Transcript ctx;
    private final SortedMap<Integer, ByteString> byParty;
    private final Committee committee;

    private Greetings(Transcript ctx, SortedMap<Integer, ByteString> byParty) {
        this.ctx = ctx;
        this.byParty = byParty;
        this.committee = Committee.of(byParty.keySet());
    }

    /** Gathers the servers' greetings on the client, with its own if it is a party. */
    public static Greetings collect(
            Context context, Transcript ctx, Map<Integer, ByteString> fromServers, @Nullable Greeting own)
            throws Abort {
        SortedMap<Integer, ByteString> byParty = new TreeMap<>(fromServers);
        for (Map.Entry<Integer, ByteString> server : byParty.entrySet()) {
            Blame.on(server.getKey(), () -> Greeting.verify(context, ctx, server.getKey(), server.getValue()));
        }
        if (own != null) {
            byParty.put(context.self(), own.message());
        }
        return new Greetings(ctx, byParty);
    }

    /** Reads on a server the client's list, which must have exactly {@code size} greetings. */
    public static Greetings decode(Greeting own, ByteString encoded, int size) throws Abort {
        Context context = own.context();
        GreetingList list = Decode.message(GreetingList.parser(), encoded);
        Committee committee = Committee.decode(context.roster(), list.getParties());
        RelayCheck.RELAY_PARTY_COUNT.require(committee.size() == size);
        MessageCheck.LENGTH.require(list.getGreetings().size() == committee.size() * Greeting.LENGTH);

        SortedMap<Integer, ByteString> byParty = new TreeMap<>();
        int offset = 0;
        for (int party : committee.parties()) {
            ByteString message = list.getGreetings().substring(offset, offset + Greeting.LENGTH);
            byParty.put(party, party == context.self() ? message : Greeting.verify(context, own.ctx(), party, message));
            offset += Greeting.LENGTH;
        }
        RelayCheck.RELAY_OWN_GREETING.require(own.message().equals(byParty.get(context.self())));
        return new Greetings(own.ctx(), byParty);
    }

    /** Returns what the client sends to every server. */
    public ByteString encode() {
        return GreetingList.newBuilder()
                .setParties(committee.encode())
                .setGreetings(ByteString.copyFrom(byParty.values()))
                .build()
                .toByteString();
    }

    /**
     * Returns {@code sid = T("sid", ctx, parties, their nonces and keys, request)}.
     *
     * @param request adds whatever else the parties must agree on
     */
    public Transcript sid(UnaryOperator<Fields> request) {
        ByteString bodies = ByteString.copyFrom(
                byParty.values().stream().map(Greeting::body).toList());
        return Transcript.of(
                ctx.group(),
                request.apply(ctx.hash("sid").add(committee.encode()).add(bodies)));
    }

    /** Returns a party's X25519 key. */
    public ByteString key(int party) {
        return Greeting.keyIn(Objects.requireNonNull(byParty.get(party)));
    }

    Committee committee() {
        return committee;
    }
}
