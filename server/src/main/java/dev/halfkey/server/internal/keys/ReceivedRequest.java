package dev.halfkey.server.internal.keys;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.Scheme;
import dev.halfkey.internal.algorithm.Algorithm;
import dev.halfkey.internal.algorithm.SigningInput;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.proto.wire.Sign;
import dev.halfkey.server.SigningRequest;
import dev.halfkey.server.internal.runtime.ShareCache.Loaded;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a client asks to have signed. The policy, the audit log and the scheme all read this one copy. */
record ReceivedRequest(
        String client,
        Loaded loaded,
        SignRequest request,
        ByteString digestBytes,
        @Nullable ByteString whole) implements SigningRequest {

    static ReceivedRequest read(String client, Loaded loaded, Sign sign) {
        Curve curve = loaded.info().curve();
        Hash hash = sign.getHash().isEmpty() ? null : Hash.forName(sign.getHash());
        KeyPath path = KeyPath.decode(sign.getPath());
        Algorithm algorithm = loaded.info().algorithm();
        Wire.checkMessageSize(sign.getMessage().size());
        SigningInput input = sign.hasMessage()
                ? algorithm.prepareMessage(curve, hash, sign.getMessage())
                : algorithm.prepareDigest(hash, Caller.detached(sign.getDigest()));
        // The hash's name enters the session id, so the server must not fill one in or leave one out.
        if (input.hash() != hash) {
            throw Refusal.bad(
                    hash == null
                            ? "A whole message needs the name of its hash."
                            : algorithm.name() + " signs whole messages, with its own hash. Name none.");
        }
        SignRequest request = SignRequest.of(loaded.share(), input, path);
        return new ReceivedRequest(client, loaded, request, algorithm.digest(curve, input), input.message());
    }

    @Override
    public String key() {
        return loaded.name();
    }

    @Override
    public Scheme scheme() {
        return loaded.info().suite().scheme();
    }

    @Override
    public Curve curve() {
        return loaded.info().curve();
    }

    @Override
    public String path() {
        return request.path().toString();
    }

    @Override
    public Optional<Hash> hash() {
        return Optional.ofNullable(request.hash());
    }

    @Override
    public byte[] digest() {
        return digestBytes.toByteArray();
    }

    @Override
    public byte[] signedValue() {
        return loaded.info().algorithm().signedValue(curve(), digestBytes).toByteArray();
    }

    @Override
    public Optional<byte[]> message() {
        return Optional.ofNullable(whole).map(ByteString::toByteArray);
    }

    @Override
    public String toString() {
        return "Request to sign with " + client + "/" + key() + " at " + path();
    }
}
