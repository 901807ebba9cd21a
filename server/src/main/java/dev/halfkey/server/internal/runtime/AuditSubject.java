package dev.halfkey.server.internal.runtime;

import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.HexFormat;

/**
 * What a request asked for, as far as that is known. With an outcome, it makes an audit row. Unknown parts are empty.
 *
 * @param keyName the client's own name for the key
 */
public record AuditSubject(
        String action,
        String client,
        String source,
        ByteString sharingId,
        String keyName,
        ByteString digest,
        String path) {
    /** A part of the handling of a request. */
    public interface Work<T> {
        /** Does the work. */
        T run() throws Abort;
    }

    /** Whatever ended a request, and what the request was about. */
    public static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final transient AuditSubject subject;

        private Failure(AuditSubject subject, Throwable cause) {
            super(null, cause, false, false);
            this.subject = subject;
        }

        /** Returns the subject of the work that failed. */
        public AuditSubject subject() {
            return subject;
        }
    }

    /** Starts with an action, the client's name, which is empty for a stranger, and its IP address. */
    public static AuditSubject of(String action, String client, String source) {
        return new AuditSubject(action, client, source, ByteString.EMPTY, "", ByteString.EMPTY, "");
    }

    /** Adds the sharing that the request names. */
    public AuditSubject withSharing(SharingId sharing) {
        return new AuditSubject(action, client, source, sharing.id(), keyName, digest, path);
    }

    /** Adds the client's own name for the key. */
    public AuditSubject withKeyName(String name) {
        return new AuditSubject(action, client, source, sharingId, name, digest, path);
    }

    /** Adds what is to be signed. */
    public AuditSubject withInput(ByteString signedDigest, String derivationPath) {
        return new AuditSubject(action, client, source, sharingId, keyName, signedDigest, derivationPath);
    }

    /** Runs work, and throws any failure as a {@link Failure} with the subject of the innermost call. */
    public <T> T attempt(Work<T> work) {
        try {
            return work.run();
        } catch (Failure known) {
            throw known;
        } catch (Abort | RuntimeException | Error cause) {
            throw new Failure(this, cause);
        }
    }

    /** Names the client and key for a log line. Until the key's name is known, the sharing's id stands for it. */
    public String label() {
        return client + "/" + (keyName.isEmpty() ? HexFormat.of().formatHex(sharingId.toByteArray()) : keyName);
    }

    /** Starts a new row. */
    public AuditRow.Builder row() {
        return AuditRow.newBuilder()
                .setAction(action)
                .setClient(client)
                .setSource(source)
                .setKeyId(sharingId)
                .setKey(keyName)
                .setDigest(digest)
                .setPath(path);
    }

    /** Starts a new row about a sharing that was found. */
    public AuditRow.Builder row(SharingRow sharing) {
        AuditRow.Builder row = row();
        AuditTable.setKey(row, sharing);
        return row;
    }
}
