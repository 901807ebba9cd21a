package dev.halfkey.internal.scheme.lindell;

import dev.halfkey.Scheme;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.scheme.twoparty.Agreement;
import dev.halfkey.internal.scheme.twoparty.KeyHalf;
import dev.halfkey.internal.scheme.twoparty.KeySetup;
import dev.halfkey.internal.scheme.twoparty.TwoPartyShare;
import dev.halfkey.internal.scheme.twoparty.TwoPartySuite;
import dev.halfkey.shaded.protobuf.ByteString;

/** Lindell's scheme, with a Paillier modulus of 3072 bits on 256-bit curves and 4096 bits on the others. */
public final class LindellSuite extends TwoPartySuite {
    private final String id;
    private final int bitsOnSmallCurves;
    private final int bitsOnLargeCurves;

    /** Makes the suite that keys are created in. */
    public LindellSuite() {
        this("lindell/1", 3072, 4096);
    }

    private LindellSuite(String id, int bitsOnSmallCurves, int bitsOnLargeCurves) {
        this.id = id;
        this.bitsOnSmallCurves = bitsOnSmallCurves;
        this.bitsOnLargeCurves = bitsOnLargeCurves;
    }

    /**
     * Makes a suite with a 2048-bit modulus, to compare with published figures. It has an id of its own, which no
     * client or server knows.
     */
    public static LindellSuite forBenchmarksOnly() {
        return new LindellSuite("lindell-2048-benchmark/1", 2048, 2048);
    }

    @Override
    public Scheme scheme() {
        return Scheme.LINDELL;
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public boolean isSlowToCreate() {
        return true;
    }

    @Override
    protected KeySetup keySetup() {
        return new KeySetup() {
            @Override
            public Step<ByteString> client(Agreement agreement) {
                return new ClientSetup(agreement, modulusBits(agreement.sid().group())).start();
            }

            @Override
            public Round<ByteString> server(Agreement agreement) {
                return new ServerSetup(agreement, modulusBits(agreement.sid().group())).start();
            }
        };
    }

    @Override
    protected TwoPartyShare.Client newClientShare(KeyHalf half) throws Abort {
        return new LindellClient(this, half);
    }

    @Override
    protected TwoPartyShare.Server newServerShare(KeyHalf half) throws Abort {
        return new LindellServer(this, half);
    }

    int modulusBits(Group group) {
        return group.orderBits() <= 256 ? bitsOnSmallCurves : bitsOnLargeCurves;
    }
}
