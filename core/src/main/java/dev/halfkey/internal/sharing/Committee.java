package dev.halfkey.internal.sharing;

import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The parties that take part in one run: distinct roster indices in ascending order. */
public final class Committee {
    private final List<Integer> parties;

    private Committee(List<Integer> parties) {
        this.parties = List.copyOf(parties);
    }

    /** Gathers parties that this side has chosen. */
    public static Committee of(Collection<Integer> parties) {
        return new Committee(parties.stream().distinct().sorted().toList());
    }

    /** Reads a peer's list, which has one byte for each party. */
    public static Committee decode(Roster roster, ByteString encoded) throws Abort {
        List<Integer> parties = new ArrayList<>();
        for (int i = 0; i < encoded.size(); i++) {
            int party = encoded.byteAt(i);
            SharingCheck.COMMITTEE_KNOWN.require(party >= 0 && party < roster.size());
            SharingCheck.COMMITTEE_ASCENDING.require(i == 0 || party > parties.get(i - 1));
            parties.add(party);
        }
        return new Committee(parties);
    }

    /** Returns where polynomials are evaluated for a party. */
    public static int identifier(int party) {
        return party + 1;
    }

    /** Returns the roster indices. */
    public List<Integer> parties() {
        return parties;
    }

    /** Returns the number of parties. */
    public int size() {
        return parties.size();
    }

    /** Returns everyone but one party, which need not be a member. */
    public List<Integer> without(int party) {
        List<Integer> others = new ArrayList<>(parties);
        others.remove(Integer.valueOf(party));
        return others;
    }

    /** Returns the form that is sent and hashed. */
    public ByteString encode() {
        byte[] bytes = new byte[size()];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = parties.get(i).byteValue();
        }
        return ByteString.copyFrom(bytes);
    }
}
