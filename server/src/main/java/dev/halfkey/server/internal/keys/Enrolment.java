package dev.halfkey.server.internal.keys;

import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.ClientRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.ClientTable.Invited;
import dev.halfkey.server.internal.store.Database;
import dev.halfkey.server.internal.store.Scope;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Optional;

/** Turns a one-time token into a client. */
final class Enrolment {
    private Enrolment() {}

    /** Binds a TLS key to the invited name, in place of any earlier one, and returns the name. */
    static String enrol(Database database, Pin pin, ByteString secret, AuditRow.Builder audit) {
        // A stranger's guess costs one query, and takes no lock.
        String name = database.read(sql -> ClientTable.invitation(sql, secret))
                .orElseThrow(Enrolment::badToken)
                .client();
        audit.setClient(name);
        database.change(Scope.ALL, sql -> {
            Invited invited = ClientTable.invitation(sql, secret).orElseThrow(Enrolment::badToken);
            Optional<String> known = ClientTable.find(sql, pin).map(ClientRow::getName);
            if (invited.used()) {
                if (!known.equals(Optional.of(name))) {
                    throw badToken();
                }
                return;
            }
            if (!known.orElse(name).equals(name)) {
                throw new Refusal(Code.REFUSED, "This TLS key belongs to another client. Enrol from a new home.");
            }
            ClientTable.put(
                    sql,
                    ClientRow.newBuilder()
                            .setName(name)
                            .setPin(pin.bytes())
                            .setEnrolledMillis(sql.now())
                            .build());
            ClientTable.spend(sql, name, secret);
            AuditTable.add(sql, audit, AuditTable.DONE, "pin " + pin);
        });
        return name;
    }

    private static Refusal badToken() {
        return new Refusal(
                Code.REFUSED, "The token is used, expired or cancelled. Ask the server's operator for a new one.");
    }
}
