package dev.halfkey.internal.grant;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.scheme.twoparty.TwoPartySuite;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Who gives which sharing to whom. A sealed share opens only under the same terms.
 *
 * @param key the key's name on the server
 * @param sharing the new sharing, whose roster is the user's TLS key and the server's
 */
public record GrantTerms(
        String owner,
        Pin ownerPin,
        String key,
        ByteString publicKey,
        String user,
        KeyInfo sharing,
        Generation generation) {
    /** The number of the generation that a grant makes. The owner knows its client share, so it never signs. */
    public static final long FIRST_GENERATION = 1;

    /** Refuses a key whose scheme has no grants. */
    public static void checkScheme(KeyInfo key) {
        if (!(key.suite() instanceof TwoPartySuite)) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "This is a threshold key, of the scheme " + key.suite().scheme()
                            + ". Only a dkls or lindell key can be granted to another user.");
        }
    }

    /** Describes a new sharing. Each side works it out from its own parent, so neither can change suite or curve. */
    public static KeyInfo newSharing(KeyInfo parent, ByteString id, Pin user) {
        checkScheme(parent);
        Roster roster = new Roster(List.of(user, parent.roster().parties().get(Roster.BOB)), true, 2);
        return new KeyInfo(id, parent.suite(), parent.curve(), roster);
    }

    /** Returns the share, if it was sealed to this user under these terms and is a share of their public key. */
    public Optional<ClientShare> open(Identity recipient, ByteString sealed) {
        Optional<byte[]> encoded = ShareEncryption.open(recipient, info(), sealed);
        if (encoded.isEmpty()) {
            return Optional.empty();
        }
        try {
            // Reading a share checks that it and the server's public share give its public key.
            return Optional.of(sharing.suite().clientShare(sharing, encoded.get()))
                    .filter(share ->
                            ByteString.copyFrom(share.publicKey().encode()).equals(publicKey));
        } catch (Abort e) {
            return Optional.empty();
        } finally {
            Arrays.fill(encoded.get(), (byte) 0);
        }
    }

    ByteString seal(ByteString encryptionKey, byte[] encodedShare, byte[] randomness) {
        return ShareEncryption.seal(encryptionKey, info(), encodedShare, randomness)
                .orElseThrow(IdentityFile::damaged);
    }

    private byte[] info() {
        return Fields.tagged(sharing.group(), "grant")
                .add(owner)
                .add(ownerPin.bytes())
                .add(key)
                .add(publicKey)
                .add(user)
                .add(sharing.id())
                .add(sharing.suite().id())
                .add(sharing.curve().name())
                .add(sharing.roster().encode())
                .addLong(generation.getNumber())
                .add(generation.getId())
                .digest();
    }
}
