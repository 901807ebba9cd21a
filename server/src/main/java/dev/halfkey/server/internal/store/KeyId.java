package dev.halfkey.server.internal.store;

import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Arrays;

/** Names a key for life, whoever owns it: the client and the id of its first sharing. */
public record KeyId(String creator, ByteString id) {
    /** Returns the key of a sharing. */
    public static KeyId of(SharingRow sharing) {
        return new KeyId(sharing.getCreator(), sharing.getKeyId());
    }

    /** Returns the key that a row of the audit log is about. */
    public static KeyId of(AuditRow row) {
        return new KeyId(row.getCreator().isEmpty() ? row.getClient() : row.getCreator(), row.getKeyId());
    }

    /** Returns the scope of the key and all its sharings. */
    public Scope scope() {
        return Scope.ofKey(stableHash());
    }

    /** Returns the scope of the key for one of its users, who cannot be revoked until the write ends. */
    public Scope scope(String user) {
        return Scope.ofKey(stableHash(), user);
    }

    /** Every node must compute the same number. */
    private int stableHash() {
        return 31 * creator.hashCode() + Arrays.hashCode(id.toByteArray());
    }
}
