package dev.halfkey.internal.ot.extension;

import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.ot.Bits;
import dev.halfkey.internal.ot.Pads;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.proto.dkls.Extension;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.UnsafeByteOperations;
import java.lang.ref.WeakReference;
import java.security.SecureRandom;

/** Bob's side of the extension. Thread-safe, and any number of extensions may be outstanding. */
public final class ExtensionReceiver {
    private final Shape shape;
    private final Seeds seeds;

    /** Takes over every seed of the trees. */
    public ExtensionReceiver(Shape shape, byte[] seeds) {
        this.shape = shape;
        this.seeds = new Seeds(shape, seeds);
    }

    /** Bob's message, and what he keeps until Alice answers. */
    public record Started(Extension message, Pending pending) {}

    /**
     * Draws choice bits and makes the message.
     *
     * @param pre an id that covers a fresh nonce of Bob's: two messages under one id would show how his choices differ
     */
    public Started extend(Transcript pre, SecureRandom random) throws Abort {
        BitMatrix v = new BitMatrix(shape);
        byte[] sums = seeds.expand(pre, v);
        v.transpose();
        byte[] beta = Bits.random(random, shape.rows());
        byte[] corrections = new byte[shape.trees() * beta.length];
        for (int tree = 0; tree < shape.trees(); tree++) {
            System.arraycopy(
                    sums, tree * shape.columnWords() * Long.BYTES, corrections, tree * beta.length, beta.length);
            Bits.xorIf(Bits.ALL, beta, 0, corrections, tree * beta.length, beta.length);
        }
        Bits.wipe(sums);
        Challenge.Hashed hashed = Challenge.apply(shape, pre, corrections, v, beta);
        Extension message = Extension.newBuilder()
                .setCorrections(UnsafeByteOperations.unsafeWrap(corrections))
                .setChoiceCheck(ByteString.copyFrom(hashed.ofChoices()))
                .setRowCheck(ByteString.copyFrom(hashed.digest(pre)))
                .build();
        return new Started(message, new Pending(pre, beta, v));
    }

    /** Erases the seeds. Every later extension fails, and so does every outstanding one. */
    public void wipe() {
        seeds.wipe();
    }

    /**
     * An extension that Alice has yet to answer. It works once.
     *
     * <p>The matrix is a hundred times the size of the rest and follows from the seeds, so it is held weakly. A busy
     * connection finds it still there; an idle one gives up the memory and computes it again.
     */
    public final class Pending implements Pads.Choices {
        private final Transcript pre;
        private final byte[] beta;
        private final WeakReference<BitMatrix> cached;

        private Pending(Transcript pre, byte[] beta, BitMatrix v) {
            this.pre = pre;
            this.beta = beta;
            this.cached = new WeakReference<>(v);
        }

        @Override
        public long choices(int batch) {
            return Bits.word(beta, batch * Long.BYTES);
        }

        /** Returns the transfers, under the id that Alice used for them. */
        public Pads.Receiver finish(Transcript sid) throws Abort {
            seeds.requireLive();
            BitMatrix v = cached.get();
            forgetMatrix();
            if (v == null) {
                v = new BitMatrix(shape);
                Bits.wipe(seeds.expand(pre, v));
                v.transpose();
            }
            return new ChosenPads(this, new RowPads(shape, sid, v), new byte[shape.rowLength()]);
        }

        /** Does what the garbage collector may do at any time. */
        void forgetMatrix() {
            cached.clear();
        }
    }

    private record ChosenPads(Pending pending, RowPads pads, byte[] noOffset) implements Pads.Receiver {
        @Override
        public long choices(int batch) {
            return pending.choices(batch);
        }

        @Override
        public void derive(int batch, byte[] chosen) {
            pads.derive(batch, noOffset, chosen);
        }

        @Override
        public void wipe() {
            pads.wipe();
            Bits.wipe(pending.beta);
        }
    }
}
