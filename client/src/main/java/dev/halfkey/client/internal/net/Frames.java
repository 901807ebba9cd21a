package dev.halfkey.client.internal.net;

import dev.halfkey.internal.codec.Wire;
import dev.halfkey.proto.wire.Hello;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.shaded.protobuf.CodedInputStream;
import dev.halfkey.shaded.protobuf.CodedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLSocket;

/** Writes requests and reads responses, each behind its length. */
final class Frames {
    /** The first request on every connection. */
    static final Request HELLO = Request.newBuilder()
            .setHello(Hello.newBuilder().addVersions(Wire.VERSION))
            .build();

    private Frames() {}

    static void write(SSLSocket tls, Request request, Call call) throws IOException {
        int size = request.getSerializedSize();
        byte[] frame = new byte[Wire.PREFIX_BYTES + size];
        ByteBuffer.wrap(frame).putInt(size);
        request.writeTo(CodedOutputStream.newInstance(frame, Wire.PREFIX_BYTES, size));
        tls.getOutputStream().write(frame);
        call.countSent(frame.length);
    }

    static Response read(SSLSocket tls, Call call) throws IOException {
        DataInputStream in = new DataInputStream(tls.getInputStream());
        byte[] prefix = new byte[Wire.PREFIX_BYTES];
        in.readFully(prefix);
        int size = ByteBuffer.wrap(prefix).getInt();
        if (size < 0 || size > Wire.MAX_FRAME_BYTES) {
            throw new IOException("A frame is over the frame limit");
        }
        byte[] frame = new byte[size];
        in.readFully(frame);
        call.countReply(prefix.length + size);
        return Response.parseFrom(CodedInputStream.newInstance(frame));
    }
}
