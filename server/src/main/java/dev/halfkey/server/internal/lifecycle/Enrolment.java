package dev.halfkey.server.internal.lifecycle;

import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.server.ClientRow;
import dev.halfkey.proto.wire.Enroll;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.runtime.AuditSubject;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.ClientTable.Invited;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Optional;

/** Turns a one-time token into a client. */
public final class Enrolment {
    private Enrolment() {}

    /** Binds a TLS key to the invited name, in place of any earlier one, and returns the name. */
    public static String enrol(Database database, Pin pin, String source, Enroll request) {
        // A stranger's guess, or a spent token, costs a read and takes no lock.
        Invited found = database.read(sql -> ClientTable.invitation(sql, request.getSecret()))
                .orElseThrow(Enrolment::badToken);
        AuditSubject subject = AuditSubject.of("enroll", found.client(), source);
        return subject.attempt(() -> redeem(database, pin, request, found, subject));
    }

    private static String redeem(Database database, Pin pin, Enroll request, Invited found, AuditSubject subject) {
        ByteString secret = request.getSecret();
        String name = found.client();
        if (found.used()) {
            checkRepeat(database.read(sql -> clientOf(sql, pin)), name);
            database.awaitDurable();
            return name;
        }
        checkExpected(request.getExpectedClient(), name);
        database.change(Scope.ALL, sql -> {
            Invited invited = ClientTable.invitation(sql, secret).orElseThrow(Enrolment::badToken);
            Optional<String> known = clientOf(sql, pin);
            if (invited.used()) {
                checkRepeat(known, name);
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
            if (known.isEmpty()) {
                ClientQuotas.afterNewTlsKey(sql, name);
            }
            AuditTable.add(sql, subject.row(), AuditTable.DONE, "pin " + pin);
        });
        return name;
    }

    private static Optional<String> clientOf(Sql sql, Pin pin) {
        return ClientTable.find(sql, pin).map(ClientRow::getName);
    }

    /** Only the TLS key that spent a token may present it again. */
    private static void checkRepeat(Optional<String> known, String invited) {
        if (!known.equals(Optional.of(invited))) {
            throw badToken();
        }
    }

    private static void checkExpected(String expected, String invited) {
        if (!expected.isEmpty() && !expected.equals(invited)) {
            throw new Refusal(
                    Code.NAME_TAKEN,
                    "The token is for the client '" + invited + "', and this home's keys belong to '"
                            + Wire.checkName("client", expected) + "'. The token is still unused. Ask for one under"
                            + " the home's name, or use another home.");
        }
    }

    private static Refusal badToken() {
        return new Refusal(
                Code.REFUSED, "The token is used, expired or cancelled. Ask the server's operator for a new one.");
    }
}
