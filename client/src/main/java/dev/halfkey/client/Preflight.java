package dev.halfkey.client;

import dev.halfkey.Hash;
import dev.halfkey.KeySpec;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.algorithm.Digests;
import dev.halfkey.internal.codec.Invitation;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The checks that need no open home, for programs that would rather refuse bad input before they ask for a passphrase.
 * The client makes them all again. Each fails with {@link dev.halfkey.SigningException}.
 */
public final class Preflight {
    private Preflight() {}

    /** Refuses a folder that is not a home. */
    public static void checkHome(Path home) {
        if (!SigningClient.exists(home)) {
            throw Home.missing(home);
        }
    }

    /** Refuses a name that no key can have. */
    public static void checkKeyName(String name) {
        Wire.checkName("key", name);
    }

    /** Refuses a token that is incomplete or mistyped. */
    public static void checkToken(String token) {
        Invitation.parse(token);
    }

    /** Refuses a derivation path that is malformed, hardened or too deep. */
    public static void checkPath(String path) {
        KeyPath.parse(path);
    }

    /** Refuses a digest that the hash, or without one every hash, could not have made. */
    public static void checkDigest(byte[] digest, @Nullable Hash hash) {
        Digests.checkLength(hash, digest.length);
    }

    /** Refuses a curve, or a number of parties or signers, that the scheme cannot have. */
    public static void checkSpec(KeySpec spec) {
        List<String> names = spec.parties().isEmpty() ? List.of(KeySpec.LOCAL, "") : spec.parties();
        // Only the shape of the roster matters here, so each name stands in for its pin.
        List<Pin> pins = names.stream()
                .map(name -> Hash.SHA256.newDigest().digest(name.getBytes(StandardCharsets.UTF_8)))
                .map(hash -> new Pin(ByteString.copyFrom(hash)))
                .toList();
        Roster roster = new Roster(pins, names.contains(KeySpec.LOCAL), spec.signers());
        ByteString id = ByteString.copyFrom(new byte[KeyInfo.ID_BYTES]);
        Suites.read(new KeyInfo(id, Suites.of(spec.scheme(), spec.curve()), spec.curve(), roster).describe());
    }
}
