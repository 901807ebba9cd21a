package dev.halfkey.server.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.Scheme;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.codec.Address;
import dev.halfkey.internal.codec.Invitation;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.identity.PinnedTls;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.proto.wire.Commit;
import dev.halfkey.proto.wire.Create;
import dev.halfkey.proto.wire.Enroll;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Hello;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.proto.wire.Next;
import dev.halfkey.proto.wire.Open;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.proto.wire.Sign;
import dev.halfkey.server.SigningServer;
import dev.halfkey.shaded.protobuf.ByteString;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** One connection that says exactly what a test tells it to. */
public final class Peer implements AutoCloseable {
    private static final SecureRandom RANDOM = new SecureRandom();

    public final SSLSocket socket;
    private final SigningServer server;
    private final SSLContext tls;

    private Peer(SigningServer server, SSLContext tls) throws IOException {
        this.server = server;
        this.tls = tls;
        Address address = Address.parse(server.address());
        socket = (SSLSocket) tls.getSocketFactory().createSocket(address.host(), address.port());
        socket.setSSLParameters(PinnedTls.parameters());
        socket.setSoTimeout(Waiting.SECONDS * 1000);
        socket.setTcpNoDelay(true);
    }

    /** Connects with a new TLS key, and says nothing. */
    public static Peer stranger(SigningServer server) throws IOException {
        return new Peer(server, PinnedTls.context(Identity.generate(RANDOM), pin -> true));
    }

    public static Peer enrolled(SigningServer server, String name) throws IOException {
        Peer peer = stranger(server).greeted();
        assertEquals(name, ok(peer.enrol(server.admin().invite(name))).getClientName());
        return peer;
    }

    public static Response ok(Response response) {
        assertFalse(response.hasError(), response.getError()::getDetail);
        return response;
    }

    public static Error refused(Error.Code code, String words, Response response) {
        Error error = response.getError();
        assertTrue(response.hasError(), "the request succeeded");
        assertEquals(code, error.getCode(), error::getDetail);
        assertTrue(error.getDetail().contains(words), error::getDetail);
        return error;
    }

    /** Waits until the server closes a socket. */
    public static void assertClosed(Socket socket) throws IOException {
        try {
            socket.setSoTimeout(Waiting.SECONDS * 1000);
            socket.getInputStream().readAllBytes();
        } catch (SocketTimeoutException open) {
            throw open;
        } catch (IOException reset) {
            // A reset closes it too.
        }
    }

    public static Request.Builder open(KeyRef key) {
        return Request.newBuilder().setOpen(Open.newBuilder().setKey(key));
    }

    /** Returns a request to sign with a payload that no scheme accepts. A good ticket thus ends in ABORTED. */
    public static Request.Builder sign(KeyRef key, Response ticket, int messageBytes) {
        return Request.newBuilder()
                .setSign(Sign.newBuilder()
                        .setKey(key)
                        .setTicketId(ticket.getTicket().getId())
                        .setMessage(ByteString.copyFrom(new byte[messageBytes])));
    }

    public static byte[] frame(byte[] body) {
        return ByteBuffer.allocate(Wire.PREFIX_BYTES + body.length)
                .putInt(body.length)
                .put(body)
                .array();
    }

    /** Opens another connection with the same TLS key, and says nothing. */
    public Peer twin() throws IOException {
        return new Peer(server, tls);
    }

    public Peer greeted() throws IOException {
        ok(hello());
        return this;
    }

    public Response hello() throws IOException {
        return ask(Request.newBuilder().setHello(Hello.newBuilder().addVersions(Wire.VERSION)));
    }

    public Response enrol(String token) throws IOException {
        return ask(Request.newBuilder()
                .setEnroll(Enroll.newBuilder().setSecret(Invitation.parse(token).secret())));
    }

    public Response ask(Request.Builder request) throws IOException {
        send(request);
        return read();
    }

    public void send(Request.Builder request) throws IOException {
        write(frame(request.build().toByteArray()));
    }

    public void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    public Response read() throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        return Response.parseFrom(in.readNBytes(in.readInt()));
    }

    /** Describes a new two-party key. */
    public Context context(Scheme scheme, Curve curve, String id) {
        Identity self = Identity.generate(RANDOM);
        Roster roster = new Roster(List.of(self.pin(), Pin.parse(server.pin())), true, 2);
        KeyInfo key = new KeyInfo(Rows.padded(id, KeyInfo.ID_BYTES), Suites.of(scheme), curve, roster);
        return new Context(key, Rows.generation(1), self, RANDOM, Runnable::run);
    }

    public static Request.Builder create(String name, Context context, ByteString payload) {
        return Request.newBuilder()
                .setCreate(Create.newBuilder()
                        .setName(name)
                        .setKey(context.key().describe())
                        .setGeneration(context.generation())
                        .setPayload(payload));
    }

    /** Runs the creation of an Ed25519 key, and returns the request that would commit it. */
    public Commit prepare(String name) throws IOException, Abort {
        Context context = context(Scheme.FROST, Curve.ED25519, name.substring(0, Math.min(name.length(), 16)));
        Step<ClientShare> step = context.key().suite().clientCreate(context);
        Request.Builder request = create(name, context, step.messageFor(Roster.BOB));
        while (true) {
            step = step.next().receive(Map.of(Roster.BOB, ok(ask(request)).getPayload()));
            if (step.isFinished()) {
                return Commit.newBuilder()
                        .setKey(KeyRef.newBuilder().setKeyId(context.key().id()).setGeneration(context.generation()))
                        .setConfirmation(step.result().confirmation())
                        .build();
            }
            request = Request.newBuilder().setNext(Next.newBuilder().setPayload(step.messageFor(Roster.BOB)));
        }
    }

    public KeyRef createKey(String name) throws IOException, Abort {
        Commit commit = prepare(name);
        ok(ask(Request.newBuilder().setCommit(commit)));
        return commit.getKey();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
