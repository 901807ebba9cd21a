package dev.halfkey.server.internal.session;

import dev.halfkey.Curve;
import dev.halfkey.Scheme;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.Check.Consequence;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.protocol.Setup;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Ticket;
import dev.halfkey.internal.protocol.Ticket.Signed;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Hello;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.proto.wire.Sign;
import dev.halfkey.server.Adapters;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.server.internal.runtime.Caller;
import dev.halfkey.server.internal.runtime.Limits;
import dev.halfkey.server.internal.runtime.Metrics;
import dev.halfkey.server.internal.runtime.ShareCache;
import dev.halfkey.server.internal.signing.ConnectionTickets;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.server.testing.Waiting;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** A node without sockets, whose signing rounds do what a test says. */
final class Scripted implements AutoCloseable {
    /** The body of a round. */
    interface Script {
        Script SUCCEED = () -> {};
        Script CHEAT = () -> Fault.LEAKS.require(false);
        Script GARBLE = () -> Fault.HARMLESS.require(false);

        void run() throws Abort;
    }

    enum Fault implements Check {
        HARMLESS,
        LEAKS;

        @Override
        public Consequence consequence() {
            return this == LEAKS ? Consequence.LOCK_KEY : Consequence.END_RUN;
        }
    }

    /** A response, and whether the connection ends with it. */
    record Answer(Response response, boolean last) {
        String code() {
            return response.hasError() ? response.getError().getCode().name() : "SIGNED";
        }
    }

    /** A connection that holds one ticket. */
    final class Line {
        final ClientSession session;
        final ConnectionTickets tickets;
        private final AtomicReference<CompletableFuture<Answer>> awaited = new AtomicReference<>();
        final Sign sign;

        private Line(SharingId id, long generation, boolean leased, Script script) {
            Pin pin = new Pin(store.database()
                    .read(sql -> ClientTable.find(sql, id.client()))
                    .orElseThrow()
                    .getPin());
            SharingRow sharing =
                    store.database().read(sql -> SharingTable.find(sql, id)).orElseThrow();
            tickets = node.newTickets();
            session = node.session(
                    pin, "127.0.0.1", tickets, (response, last) -> awaited.get().complete(new Answer(response, last)));
            send(Request.newBuilder().setHello(Hello.newBuilder().addVersions(Wire.VERSION)))
                    .join();
            KeyRef ref = KeyRef.newBuilder()
                    .setKeyId(id.id())
                    .setGeneration(Rows.generation(generation))
                    .build();
            Roster roster = new Roster(List.of(pin, store.identity().pin()), true, 2);
            KeyInfo info = new KeyInfo(ref.getKeyId(), Suites.of(Scheme.DKLS), Curve.P256, roster);
            ConnectionTickets.Grant grant = new ConnectionTickets.Grant(
                    new Caller(id.client(), pin, "127.0.0.1").target(ref),
                    new ShareCache.Loaded(
                            KeyId.of(sharing),
                            sharing.getName(),
                            node.shares.context(info, ref.getGeneration()),
                            new Puppet(leased, script)),
                    sharing.getControls().getEpoch() + sharing.getLockEpoch(),
                    Setup.NONE);
            ByteString ticket = tickets.put(
                            grant,
                            grant.loaded().share().issueTicket(grant.loaded().context(), Setup.NONE),
                            false)
                    .orElseThrow()
                    .message()
                    .getId();
            sign = Sign.newBuilder()
                    .setKey(ref)
                    .setTicketId(ticket)
                    .setDigest(Rows.padded("digest", 32))
                    .build();
        }

        CompletableFuture<Answer> start() {
            return send(Request.newBuilder().setSign(sign));
        }

        String sign() {
            return start().join().code();
        }

        CompletableFuture<Answer> send(Request.Builder request) {
            CompletableFuture<Answer> answer =
                    new CompletableFuture<Answer>().orTimeout(Waiting.SECONDS, TimeUnit.SECONDS);
            awaited.set(answer);
            session.handle(request.build());
            return answer;
        }
    }

    final Store store;
    final Node node;

    Scripted(Path dir, String url) {
        this(dir, url, null);
    }

    Scripted(Path dir, String url, SigningPolicy policy) {
        this(Store.open(dir, url), policy);
    }

    Scripted(Store store, SigningPolicy policy) {
        Duration hour = Duration.ofHours(1);
        this.store = store;
        Limits limits = new Limits(1000, 1000, 1, 1, 3, 1000, 1, 1, 1000, 1000, hour, hour, hour, hour);
        node = new Node(store, Adapters.policy(policy), true, limits, new Metrics(null));
    }

    Line leased(String key, Script script) {
        return line(key, 1, true, script);
    }

    Line plain(String key, Script script) {
        return line(key, 1, false, script);
    }

    Line line(String key, long generation, boolean leased, Script script) {
        return line(Rows.id(key), generation, leased, script);
    }

    Line line(SharingId sharing, long generation, boolean leased, Script script) {
        return new Line(sharing, generation, leased, script);
    }

    @Override
    public void close() {
        node.close();
        store.close();
    }

    private record Puppet(boolean leased, Script script) implements ServerShare, Ticket {
        @Override
        public Round<Signed> redeem(SignRequest request) {
            return new Turn<>(Round.CLIENT) {
                @Override
                public boolean needsLease() {
                    return leased;
                }

                @Override
                protected Step<Signed> advance(ByteString message) throws Abort {
                    script.run();
                    return finish(Rows.generation(1), Signed.INSTANCE);
                }
            };
        }

        @Override
        public Ticket issueTicket(Context context, Setup setup) {
            return this;
        }

        @Override
        public ByteString message() {
            return ByteString.EMPTY;
        }

        @Override
        public Point publicKey() {
            return Group.of(Curve.P256).generator();
        }

        @Override
        public byte[] chainCode() {
            return new byte[CHAIN_CODE_BYTES];
        }

        @Override
        public byte[] encode() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void checkConfirmation(Context context, ByteString confirmation) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Round<ServerShare> refresh(Context next) {
            throw new UnsupportedOperationException();
        }
    }
}
