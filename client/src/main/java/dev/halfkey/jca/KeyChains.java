package dev.halfkey.jca;

import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningKey;
import dev.halfkey.client.internal.x509.Chains;
import dev.halfkey.client.internal.x509.SelfSigned;
import dev.halfkey.client.internal.x509.Signatory;
import dev.halfkey.internal.Suites;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives every key a chain. A key without one signs a certificate for itself the first time that one is asked for, and
 * the home keeps it. Tools read every key's certificate to use just one, so a key that cannot sign gets a stand-in.
 */
final class KeyChains {
    private static final System.Logger LOG = System.getLogger("dev.halfkey.jca");

    private final OpenHome home;

    /** Certificates that the home does not keep: stand-ins, and those of a home that cannot be written. */
    private final Map<PublicKey, ByteString> unstored = new HashMap<>();

    /** So that a server that does not answer costs one timeout, and not one for each of its keys. */
    private final Set<List<String>> unreachable = new HashSet<>();

    KeyChains(OpenHome home) {
        this.home = home;
    }

    /** Returns the chain, leaf first. */
    X509Certificate[] of(String name) {
        List<ByteString> known = known(name);
        return (known.isEmpty() ? List.of(make(home.key(name))) : known)
                .stream().map(Chains::decode).toArray(X509Certificate[]::new);
    }

    /** Returns the chain in DER, or nothing if it has yet to be made. */
    List<ByteString> known(String name) {
        List<ByteString> stored = stored(name);
        if (!stored.isEmpty()) {
            return stored;
        }
        ByteString own = unstored.get(home.key(name).publicKey());
        return own == null ? List.of() : List.of(own);
    }

    /** Tells whether a key's certificate is this one, and is one that the home does not keep. */
    boolean showsUnstored(String name, ByteString certificate) {
        return unstored.containsValue(certificate) && known(name).equals(List.of(certificate));
    }

    private List<ByteString> stored(String name) {
        return home.entries().key(name).stream()
                .flatMap(key -> key.chain().stream())
                .map(ByteString::copyFrom)
                .toList();
    }

    private ByteString make(SigningKey key) {
        Signatory signatory = new Signatory(
                Suites.algorithm(key.algorithm()),
                key.curve(),
                key.publicKey(),
                body -> key.sign(body).encoded());
        List<String> servers = key.spec().parties().stream()
                .filter(party -> !party.equals(KeySpec.LOCAL))
                .toList();
        if (!unreachable.contains(servers)) {
            try {
                return keep(key, SelfSigned.create(signatory, key.name(), key.created()));
            } catch (SigningException e) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        "Key '" + key.name() + "' has an unsigned stand-in for a certificate. " + e.getMessage());
                if (e.code() == ErrorCode.UNAVAILABLE) {
                    unreachable.add(servers);
                }
            }
        }
        return unstored.computeIfAbsent(
                key.publicKey(), unused -> SelfSigned.standIn(signatory, key.name(), key.created()));
    }

    private ByteString keep(SigningKey key, ByteString certificate) {
        try {
            home.entries().addSelfSigned(key.name(), Chains.decode(certificate));
            // Another process may have been quicker, and then everyone shows its certificate.
            return stored(key.name()).stream().findFirst().orElse(certificate);
        } catch (SigningException readOnly) {
            unstored.put(key.publicKey(), certificate);
            return certificate;
        }
    }
}
