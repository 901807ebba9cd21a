package dev.halfkey.server.internal.keys;

import dev.halfkey.Curve;
import dev.halfkey.Scheme;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.protocol.Setup;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Ticket;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.proto.wire.Hello;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.proto.wire.Sign;
import dev.halfkey.server.SigningPolicy.Decision;
import dev.halfkey.server.internal.runtime.ShareCache;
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
        private final AtomicReference<CompletableFuture<Answer>> awaited = new AtomicReference<>();
        private final Sign sign;

        private Line(String key, long generation, boolean gated, Script script) {
            Pin pin = new Pin(Rows.PIN);
            session = node.session(pin, (response, last) -> awaited.get().complete(new Answer(response, last)));
            send(Request.newBuilder().setHello(Hello.newBuilder().addVersions(Wire.VERSION)))
                    .join();
            KeyRef ref = KeyRef.newBuilder()
                    .setKeyId(Rows.id(key).id())
                    .setGeneration(Rows.generation(generation))
                    .build();
            Roster roster = new Roster(List.of(pin, store.identity().pin()), true, 2);
            KeyInfo info = new KeyInfo(ref.getKeyId(), Suites.of(Scheme.DKLS), Curve.P256, roster);
            ConnectionTickets.Grant grant = new ConnectionTickets.Grant(
                    new Caller(Rows.CLIENT, pin).target(ref),
                    new ShareCache.Loaded(
                            key, node.shares.context(info, ref.getGeneration()), new Puppet(gated, script)),
                    Rows.guard(store, key).getEpoch(),
                    Setup.NONE);
            ByteString ticket = session.tickets
                    .put(grant, grant.issue(), false)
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

        private CompletableFuture<Answer> send(Request.Builder request) {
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
        Duration hour = Duration.ofHours(1);
        store = Store.open(dir, url);
        Limits limits = new Limits(1000, 1000, 1, 1, 3, 1000, 1, 1, 1000, 1000, hour, hour, hour, hour);
        node = new Node(store, request -> Decision.allow(), limits, new Metrics(null));
    }

    Line gated(String key, Script script) {
        return line(key, 1, true, script);
    }

    Line plain(String key, Script script) {
        return line(key, 1, false, script);
    }

    Line line(String key, long generation, boolean gated, Script script) {
        return new Line(key, generation, gated, script);
    }

    @Override
    public void close() {
        node.close();
        store.close();
    }

    private record Puppet(boolean gated, Script script) implements ServerShare, Ticket {
        @Override
        public Round<Signed> redeem(SignRequest request) {
            return new Turn<>(Round.CLIENT) {
                @Override
                public boolean isGated() {
                    return gated;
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
