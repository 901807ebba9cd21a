package dev.halfkey.server.internal.net;

import dev.halfkey.internal.codec.Wire;
import dev.halfkey.server.internal.runtime.Quota;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** Cuts one connection's bytes into frames, and holds their memory against the client's part of the buffer quota. */
final class FrameReader {
    /** How far a read got. */
    enum Progress {
        /** The frame needs more bytes. */
        PARTIAL,
        /** The frame's length is over the limit. Nothing more can be read. */
        OVERSIZED,
        /** The frame is ready for {@link FrameReader#take}. */
        COMPLETE
    }

    private final Quota buffers;

    private int prefixBytes;
    private int length;
    private int received;

    /** Null while a frame for which there is no room is skipped. */
    private byte @Nullable [] frame;

    /** The client's part of the buffer quota: this frame, and the earlier ones that the run in progress may keep. */
    private long reserved;

    private String payer = "";

    FrameReader(Quota buffers) {
        this.buffers = buffers;
    }

    /** Reads up to the end of one frame, which may be as long as the limit. */
    Progress read(ByteBuf input, int limit, String client) {
        while (prefixBytes < Wire.PREFIX_BYTES) {
            if (!input.isReadable()) {
                return Progress.PARTIAL;
            }
            length = length << Byte.SIZE | input.readUnsignedByte();
            if (++prefixBytes == Wire.PREFIX_BYTES) {
                if (length < 0 || length > limit) {
                    return Progress.OVERSIZED;
                }
                reserve(client);
            }
        }
        int count = Math.min(length - received, input.readableBytes());
        if (frame == null) {
            input.skipBytes(count);
        } else {
            input.readBytes(frame, received, count);
        }
        received += count;
        return received == length ? Progress.COMPLETE : Progress.PARTIAL;
    }

    /** Returns the frame, or null if there was no room for it, and starts on the next. Its memory stays reserved. */
    byte @Nullable [] take() {
        byte[] whole = frame;
        frame = null;
        prefixBytes = 0;
        length = 0;
        received = 0;
        return whole;
    }

    /** Gives back the memory of all frames but this one. */
    void releaseAllBut(byte[] kept) {
        keepReserved(cost(kept.length));
    }

    /** Gives back the memory of all frames. */
    void releaseAll() {
        keepReserved(0);
    }

    private void reserve(String client) {
        payer = client;
        if (cost(length) == 0 || buffers.take(payer, cost(length))) {
            reserved += cost(length);
            frame = new byte[length];
        }
    }

    private void keepReserved(long bytes) {
        if (reserved > bytes) {
            buffers.release(payer, reserved - bytes);
            reserved = bytes;
        }
    }

    /** Small frames are free, so that a full buffer stops no hello or commit. The cap on connections bounds them. */
    private static int cost(int frameBytes) {
        return frameBytes > Wire.MAX_ANONYMOUS_FRAME_BYTES ? frameBytes : 0;
    }
}
