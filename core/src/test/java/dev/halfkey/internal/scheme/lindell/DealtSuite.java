package dev.halfkey.internal.scheme.lindell;

import dev.halfkey.Scheme;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.paillier.Ciphertext;
import dev.halfkey.internal.paillier.Fixtures;
import dev.halfkey.internal.paillier.PaillierPrivateKey;
import dev.halfkey.internal.paillier.PaillierPublicKey;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Suite;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.internal.scheme.twoparty.Agreement;
import dev.halfkey.internal.scheme.twoparty.KeyHalf;
import dev.halfkey.internal.scheme.twoparty.KeySetup;
import dev.halfkey.internal.scheme.twoparty.TwoPartyShare;
import dev.halfkey.internal.scheme.twoparty.TwoPartySuite;
import dev.halfkey.proto.lindell.StoredClientKey;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;

/** Makes real shares quickly, from the tests' Paillier keys and without the proofs. A refresh runs the real setup. */
public final class DealtSuite extends TwoPartySuite implements KeySetup {
    static final LindellSuite REAL = new LindellSuite();

    /** Returns this suite in place of Lindell's, and any other as it is. */
    public static Suite standingInFor(Suite suite) {
        return suite instanceof LindellSuite ? new DealtSuite() : suite;
    }

    /** Returns what the client would store after an honest setup for this server share. */
    static ByteString clientKey(Scalar serverShare) {
        PaillierPrivateKey key = Fixtures.key(REAL.modulusBits(serverShare.group()));
        PaillierPublicKey publicKey = key.publicKey();
        Ciphertext c = publicKey.encrypt(serverShare.encode(), key.randomizer(Fixtures.RANDOM));
        return StoredClientKey.newBuilder()
                .setModulus(publicKey.encode())
                .setShiftedShare(
                        ClientSetup.shift(serverShare.group(), publicKey, c).encode())
                .build()
                .toByteString();
    }

    @Override
    public Scheme scheme() {
        return REAL.scheme();
    }

    @Override
    public String id() {
        return REAL.id();
    }

    @Override
    protected KeySetup keySetup() {
        return this;
    }

    @Override
    protected TwoPartyShare.Client newClientShare(KeyHalf half) throws Abort {
        return REAL.newClientShare(half);
    }

    @Override
    protected TwoPartyShare.Server newServerShare(KeyHalf half) throws Abort {
        return REAL.newServerShare(half);
    }

    @Override
    public Step<ByteString> client(Agreement agreement) {
        return Step.send(Map.of(Roster.BOB, ByteString.EMPTY), new Turn<>(Roster.BOB) {
            @Override
            protected Step<ByteString> advance(ByteString message) {
                return Step.finish(message);
            }
        });
    }

    @Override
    public Round<ByteString> server(Agreement agreement) {
        return new Turn<>(Round.CLIENT) {
            @Override
            protected Step<ByteString> advance(ByteString message) {
                return Step.finish(
                        Map.of(Round.CLIENT, clientKey(agreement.secret())),
                        Fixtures.key(REAL.modulusBits(agreement.sid().group())).encode());
            }
        };
    }
}
