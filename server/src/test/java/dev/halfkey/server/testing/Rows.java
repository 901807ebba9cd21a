package dev.halfkey.server.testing;

import dev.halfkey.proto.server.ClientRow;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.GrantRow;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.proto.wire.KeyDescription;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.Grants;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.UnaryOperator;

/** Puts keys straight into a store, with text in place of shares. */
public final class Rows {
    public static final String CLIENT = "alice";
    public static final ByteString PIN = padded("alice's TLS key", 32);

    private Rows() {}

    public static ByteString padded(String text, int length) {
        return ByteString.copyFromUtf8(text + " ".repeat(length - text.length()));
    }

    public static SharingId id(String name) {
        return new SharingId(CLIENT, padded(name, 16));
    }

    public static Generation generation(long number) {
        return Generation.newBuilder()
                .setNumber(number)
                .setId(padded("run " + number, 16))
                .build();
    }

    /** Adds the client and a key whose first generation is committed. */
    public static void addKey(Store store, String name) {
        store.database().change(Scope.ALL, sql -> {
            if (ClientTable.find(sql, CLIENT).isEmpty()) {
                ClientTable.put(
                        sql, ClientRow.newBuilder().setName(CLIENT).setPin(PIN).build());
            }
            KeyTable.insert(
                    sql,
                    SharingRow.newBuilder()
                            .setClient(CLIENT)
                            .setId(id(name).id())
                            .setName(name)
                            .setDescription(description(name))
                            .build());
        });
        addGeneration(store, name, 1, true);
    }

    /** Gives a user, who is enrolled if need be, a sharing of a key. Its first generation is committed. */
    public static SharingId addSharing(Store store, String keyName, String user, String localName) {
        SharingId id = new SharingId(user, padded(localName + " of " + user, 16));
        SharingRow sharing = key(store, keyName).toBuilder()
                .setClient(user)
                .setId(id.id())
                .setName(localName)
                .setDescription(description(localName + " of " + user))
                .clearLockReason()
                .clearLockEpoch()
                .build();
        store.database().change(Scope.ALL, sql -> {
            if (ClientTable.find(sql, user).isEmpty()) {
                ClientTable.put(
                        sql,
                        ClientRow.newBuilder()
                                .setName(user)
                                .setPin(padded(user, 32))
                                .build());
            }
            SharingTable.insert(sql, sharing);
            Grants.put(sql, sharing, GrantRow.newBuilder().setOwnerPin(Grants.pinOf(sql, sharing.getOwner())));
        });
        addGeneration(store, id, 1, true);
        return id;
    }

    /** Adds a sharing that its user has refreshed to generation 2, as accepting a grant does. */
    public static SharingId addAcceptedSharing(Store store, String keyName, String user, String localName) {
        SharingId id = addSharing(store, keyName, user, localName);
        addGeneration(store, id, 2, true);
        store.database().change(Scope.ALL, sql -> GenerationTable.erase(sql, id, generation(1)));
        return id;
    }

    private static ByteString description(String name) {
        return KeyDescription.newBuilder()
                .setId(id(name).id())
                .setSuite("dkls/1")
                .setCurve("P-256")
                .setRoster(PIN.concat(padded("the server's TLS key", 32)))
                .setClientHoldsShare(true)
                .setSigners(2)
                .build()
                .toByteString();
    }

    public static void addGeneration(Store store, String name, long number, boolean committed) {
        addGeneration(store, id(name), number, committed);
    }

    public static void addGeneration(Store store, SharingId id, long number, boolean committed) {
        store.database().change(Scope.ALL, sql -> {
            SharingRow key = SharingTable.find(sql, id).orElseThrow();
            GenerationRow.Builder row = GenerationRow.newBuilder()
                    .setGeneration(generation(number))
                    .setEpoch(key.getControls().getEpoch());
            byte[] share = (key.getName() + " share " + number).getBytes(StandardCharsets.UTF_8);
            GenerationTable.insert(sql, id, store.vault().seal(sql, key, row, share));
            if (committed) {
                GenerationTable.commit(sql, id, generation(number), ByteString.EMPTY);
            }
        });
    }

    public static void erase(Store store, String name, long number) {
        store.database().change(Scope.ALL, sql -> GenerationTable.erase(sql, id(name), generation(number)));
    }

    /** Opens a key's shares: the pending one, marked with "?", and then the committed ones in order. */
    public static List<String> shares(Store store, String name) {
        return shares(store, id(name));
    }

    public static List<String> shares(Store store, SharingId id) {
        return store.database().read(sql -> GenerationTable.of(sql, id)).stream()
                .map(row -> new String(store.vault().open(sharing(store, id), row), StandardCharsets.UTF_8)
                        + (row.getPosition() == 0 ? "?" : ""))
                .toList();
    }

    public static SharingRow sharing(Store store, SharingId id) {
        return store.database().read(sql -> SharingTable.find(sql, id)).orElseThrow();
    }

    public static SharingRow key(Store store, String name) {
        return store.database().read(sql -> SharingTable.find(sql, id(name))).orElseThrow();
    }

    public static KeyControls guard(Store store, String name) {
        return key(store, name).getControls();
    }

    public static void guard(Store store, String name, UnaryOperator<KeyControls> change) {
        store.database().change(id(name).asFirstSharing().scope(), sql -> {
            KeyControls guard = SharingTable.find(sql, id(name)).orElseThrow().getControls();
            KeyTable.setControls(sql, id(name).asFirstSharing(), change.apply(guard));
        });
    }
}
