package dev.halfkey.server.internal.keys;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.Scheme;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.proto.wire.Sign;
import dev.halfkey.server.SigningRequest;
import dev.halfkey.server.internal.keys.Shares.Loaded;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.MessageDigest;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a client asks to have signed. The policy, the audit log and the scheme all read this one copy. */
record Proposal(
        String client,
        Loaded loaded,
        SignRequest request,
        ByteString digestBytes,
        @Nullable ByteString whole) implements SigningRequest {

    static Proposal read(String client, Loaded loaded, Sign sign) {
        Curve curve = loaded.info().curve();
        Hash hash = sign.getHash().isEmpty() ? null : Hash.forName(sign.getHash());
        KeyPath path = KeyPath.decode(sign.getPath());
        if (!curve.isEcdsa() && (hash != null || !sign.hasMessage())) {
            throw Refusal.bad("An Ed25519 key signs whole messages, with its own hash. Send the message.");
        }
        if (!sign.hasMessage()) {
            ByteString digest = Caller.detached(sign.getDigest());
            return new Proposal(client, loaded, SignRequest.of(loaded.share(), hash, digest, path), digest, null);
        }
        if (curve.isEcdsa() && hash == null) {
            throw Refusal.bad("A whole message needs the name of its hash.");
        }
        ByteString message = sign.getMessage();
        Wire.checkMessageSize(message.size());
        MessageDigest hasher = (hash != null ? hash : curve.defaultHash()).newDigest();
        hasher.update(message.asReadOnlyByteBuffer());
        ByteString digest = ByteString.copyFrom(hasher.digest());
        SignRequest request = SignRequest.of(loaded.share(), hash, curve.isEcdsa() ? digest : message, path);
        return new Proposal(client, loaded, request, digest, message);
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
    public Optional<byte[]> message() {
        return Optional.ofNullable(whole).map(ByteString::toByteArray);
    }

    @Override
    public String toString() {
        return "Request to sign with " + client + "/" + key() + " at " + path();
    }
}
