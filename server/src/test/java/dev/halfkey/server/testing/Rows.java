package dev.halfkey.server.testing;

import dev.halfkey.proto.server.ClientRow;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.Guard;
import dev.halfkey.proto.server.KeyRow;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.proto.wire.KeyDescription;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.Scope;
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

    public static KeyId id(String name) {
        return new KeyId(CLIENT, padded(name, 16));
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
                    KeyRow.newBuilder()
                            .setClient(CLIENT)
                            .setId(id(name).id())
                            .setName(name)
                            .setDescription(description(name))
                            .build());
        });
        addGeneration(store, name, 1, true);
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
        store.database().change(Scope.ALL, sql -> {
            KeyRow key = KeyTable.find(sql, id(name)).orElseThrow();
            GenerationRow.Builder row = GenerationRow.newBuilder()
                    .setGeneration(generation(number))
                    .setEpoch(key.getGuard().getEpoch());
            byte[] share = (name + " share " + number).getBytes(StandardCharsets.UTF_8);
            GenerationTable.insert(sql, id(name), store.vault().seal(sql, key, row, share));
            if (committed) {
                GenerationTable.commit(sql, id(name), generation(number), ByteString.EMPTY);
            }
        });
    }

    public static void erase(Store store, String name, long number) {
        store.database().change(Scope.ALL, sql -> GenerationTable.erase(sql, id(name), generation(number)));
    }

    /** Opens a key's shares: the pending one, marked with "?", and then the committed ones in order. */
    public static List<String> shares(Store store, String name) {
        return store.database().read(sql -> GenerationTable.of(sql, id(name))).stream()
                .map(row -> new String(store.vault().open(key(store, name), row), StandardCharsets.UTF_8)
                        + (row.getPosition() == 0 ? "?" : ""))
                .toList();
    }

    public static KeyRow key(Store store, String name) {
        return store.database().read(sql -> KeyTable.find(sql, id(name))).orElseThrow();
    }

    public static Guard guard(Store store, String name) {
        return key(store, name).getGuard();
    }

    public static void guard(Store store, String name, UnaryOperator<Guard> change) {
        store.database().change(Scope.of(id(name)), sql -> {
            Guard guard = KeyTable.find(sql, id(name)).orElseThrow().getGuard();
            KeyTable.setGuard(sql, id(name), change.apply(guard));
        });
    }
}
