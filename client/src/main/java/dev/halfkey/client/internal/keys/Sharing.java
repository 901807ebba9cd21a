package dev.halfkey.client.internal.keys;

import dev.halfkey.internal.Suites;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.proto.store.HeldGeneration;
import dev.halfkey.proto.store.HeldSharing;
import java.util.ArrayList;
import java.util.List;

/**
 * One way in which a key is split: a suite, a roster, and the generations of the client's share.
 *
 * @param shares newest first
 */
record Sharing(KeyInfo info, List<HeldShare> shares) {
    static Sharing decode(HeldSharing stored, boolean firstOfKey, long writtenMillis) throws Abort {
        KeyInfo info = Suites.read(stored.getKey());
        List<HeldShare> shares = new ArrayList<>();
        for (HeldGeneration generation : stored.getGenerationsList()) {
            boolean original = firstOfKey && generation.getGeneration().getNumber() <= 1;
            shares.add(0, new HeldShare(stored, info, generation, original ? 0 : writtenMillis));
        }
        return new Sharing(info, List.copyOf(shares));
    }

    HeldShare newest() {
        return shares.get(0);
    }
}
