package dev.halfkey.internal.gilboa;

import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.math.ScalarVector;
import dev.halfkey.internal.ot.Bits;
import dev.halfkey.internal.ot.Pads;
import dev.halfkey.proto.dkls.Transfer;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.UnsafeByteOperations;
import java.security.MessageDigest;
import java.security.SecureRandom;

/** Alice's side of the multiplications of one run. Not thread-safe. */
public final class GilboaSender implements AutoCloseable {
    // Places in the working vector. A^ follows A, as the second scalar of a pad follows the first.
    private static final int A = 0;
    private static final int A_HAT = 1;
    private static final int THETA = 2;
    private static final int ENTRY = 3;
    private static final int WORKING = 4;

    private final Transcript sid;
    private final Group group;
    private final Pads.Sender pads;
    private final ScalarVector.ProductSum timesGadget;
    private final ScalarVector work;
    private final ScalarVector p0;
    private final byte[] zero;
    private final byte[] one;
    private final byte[] combinations;
    private int instance;

    /** Takes over the transfers, {@link Gadget#size} for each multiplication. */
    public GilboaSender(Transcript sid, Pads.Sender pads) {
        this.sid = sid;
        this.group = sid.group();
        this.pads = pads;
        timesGadget = Gadget.of(group).newProductSum();
        work = new ScalarVector(group, WORKING);
        p0 = new ScalarVector(group, 2 * Gadget.size(group));
        zero = new byte[Pads.BATCH * Gadget.padLength(group)];
        one = new byte[zero.length];
        combinations = new byte[Pads.BATCH * group.scalarLength()];
    }

    /**
     * Alice's result.
     *
     * @param share t_A
     */
    public record Product(Transfer message, Scalar share) {}

    /** Runs the next instance, on transfers that no other has used, with Alice's input and Bob's correction. */
    public Product multiply(Scalar a, Scalar delta, SecureRandom random) {
        Scalar aHat = group.randomScalar(random);
        work.set(A, a);
        work.set(A_HAT, aHat);
        byte[] entries = new byte[p0.size() * group.scalarLength()];
        int batches = Gadget.batches(group);
        for (int batch = 0; batch < batches; batch++) {
            pads.derive(instance * batches + batch, zero, one);
            maskInputs(2 * batch * Pads.BATCH, entries);
        }
        ByteString rows = UnsafeByteOperations.unsafeWrap(entries);
        Scalar theta = CheckHashes.theta(sid, instance, rows);
        work.set(THETA, theta);
        MessageDigest mu = CheckHashes.mu(sid, instance);
        for (int batch = 0; batch < batches; batch++) {
            combine(batch * Pads.BATCH);
            mu.update(combinations);
        }
        Transfer message = Transfer.newBuilder()
                .setRows(rows)
                .setEta(ByteString.copyFrom(aHat.add(theta.multiply(a)).encode()))
                .setMu(ByteString.copyFrom(mu.digest()))
                .build();
        aHat.wipe();
        instance++;
        return new Product(message, a.multiply(delta).subtract(timesGadget.take()));
    }

    /** Keeps a batch's P0_j, and writes its {@code M_j = P0_j - P1_j + (a, a^)}, from scalar {@code first} on. */
    private void maskInputs(int first, byte[] entries) {
        int wide = Gadget.padLength(group) / 2;
        int length = group.scalarLength();
        for (int i = 0; i < 2 * Pads.BATCH; i++) {
            p0.setReduced(first + i, zero, i * wide);
            work.setReduced(ENTRY, one, i * wide);
            work.setDifference(ENTRY, p0, first + i, work, ENTRY);
            work.setSum(ENTRY, work, ENTRY, work, A + (i & 1));
            work.encodeTo(ENTRY, entries, (first + i) * length);
        }
    }

    /** For a batch, writes every {@code P0_j[1] + theta P0_j[0]}, and sums every {@code g_j P0_j[0]}. */
    private void combine(int first) {
        int length = group.scalarLength();
        for (int j = first; j < first + Pads.BATCH; j++) {
            p0.addProduct(2 * j + 1, work, THETA, p0, 2 * j);
            p0.encodeTo(2 * j + 1, combinations, (j - first) * length);
            timesGadget.add(j, p0, 2 * j);
        }
    }

    /** Erases the transfers and all that was derived from them. */
    @Override
    public void close() {
        pads.wipe();
        work.wipe();
        p0.wipe();
        Bits.wipe(zero, one, combinations);
    }
}
