package dev.halfkey.server.internal.approval;

import dev.halfkey.common.Json;
import dev.halfkey.internal.codec.ApprovalHashes;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.server.ApprovalState;
import dev.halfkey.proto.wire.ApprovalSubject;
import java.time.Instant;
import java.util.HexFormat;

/** The news that a request was opened. It leaves out the message, which only approvers may read. */
public record Announcement(String id, String json) {
    static Announcement of(Pin server, ApprovalState state, ApprovalSubject subject) {
        String id = ApprovalHashes.text(state.getId());
        String key = subject.getOwner() + "/" + subject.getKeyName();
        Json json = new Json()
                .put("event", "approval-requested")
                .put("id", id)
                .put("server", server)
                .put("client", subject.getClient())
                .put("owner", subject.getOwner())
                .put("key", subject.getKeyName())
                .put("path", subject.getPath())
                .put("digest", HexFormat.of().formatHex(subject.getDigest().toByteArray()))
                .put("approvers", Tally.approvers(state))
                .put("expires", Instant.ofEpochMilli(state.getExpiresMillis()))
                .put("text", subject.getClient() + " asks for approval to sign with " + key + ": request " + id);
        return new Announcement(id, json.toString());
    }
}
