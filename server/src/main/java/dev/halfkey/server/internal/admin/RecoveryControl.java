package dev.halfkey.server.internal.admin;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.recovery.RecoveryPlan;
import dev.halfkey.proto.reshare.Requester;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.Grants;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.RecoveryKeyTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An operator's say over recovery keys. Each change is one transaction. */
public record RecoveryControl(Store store) {
    /** Returns what approving a plan would allow, a line for each fact. It fails as approving would. */
    public List<String> describe(RecoveryPlan plan) {
        return store.database().snapshot(sql -> {
            Requester client = check(sql, plan);
            List<String> lines = new ArrayList<>(List.of(
                    "The client " + client.getName() + " asks for the recovery key "
                            + plan.key().id() + ".",
                    "Whoever has that key, and is enrolled as " + client.getName() + ", can get its shares of:"));
            replaced(sql, plan, client)
                    .forEach((row, sharing) -> lines.add("  " + Grants.fullName(sharing)
                            + ", whose recovery key is now " + row.key().id()));
            lines.add("The plan expires at " + Instant.ofEpochMilli(until(sql, plan)) + ".");
            lines.add("Confirm the new key's id with the user, by a way that a thief of their home cannot use.");
            return lines;
        });
    }

    /** Lets the plan's recovery key replace any other that the client's keys have now, once each. */
    public void approve(RecoveryPlan plan) {
        store.database()
                .change(
                        Scope.ALL,
                        sql -> replaced(sql, plan, check(sql, plan)).forEach((row, sharing) -> {
                            RecoveryKeyTable.approve(sql, row, plan.key(), until(sql, plan));
                            record(
                                    sql,
                                    "approve-plan",
                                    sharing,
                                    "recovery key " + plan.key().id() + " for " + sharing.getClient());
                        }));
    }

    /**
     * Has the server give its share of each generation to the owner, encrypted to a recovery key that the key has. The
     * operator names that key, since a thief of the client could have chosen the one on record.
     */
    public void escrow(String client, String name, String recoveryKeyId) {
        store.database().change(Scope.ALL, sql -> {
            SharingRow key = Control.find(sql, client, name);
            List<RecoveryKeyTable.Row> rows = rowsOf(sql, key).stream()
                    .filter(row -> row.sharing().client().equals(key.getOwner()))
                    .filter(row -> row.key().id().equalsIgnoreCase(recoveryKeyId.strip()))
                    .toList();
            if (rows.isEmpty()) {
                throw new SigningException(
                        ErrorCode.NOT_FOUND,
                        Grants.fullName(key) + " has no recovery key with that id. Ask its owner for the 32 hex digits"
                                + " that 'halfkey show' prints.");
            }
            rows.forEach(row -> RecoveryKeyTable.setEscrow(sql, row, true));
            record(sql, "escrow", key, "to " + rows.get(0).key().id());
        });
    }

    /** Stops that for later generations. */
    public void endEscrow(String client, String name) {
        store.database().change(Scope.ALL, sql -> {
            SharingRow key = Control.find(sql, client, name);
            rowsOf(sql, key).forEach(row -> RecoveryKeyTable.setEscrow(sql, row, false));
            record(sql, "escrow", key, "none");
        });
    }

    private Requester check(Sql sql, RecoveryPlan plan) {
        if (sql.now() >= plan.expiresMillis()) {
            throw Control.bad("The plan has expired. Ask the user for a new one.");
        }
        Requester client = plan.requesters().stream()
                .filter(each ->
                        each.getServerPin().equals(store.identity().pin().bytes()))
                .findFirst()
                .orElseThrow(() -> Control.bad("The plan is not for this server. Check the server's folder."));
        if (ClientTable.find(sql, client.getName())
                .filter(row -> !row.getRevoked() && row.getPin().equals(client.getPin()))
                .isEmpty()) {
            throw Control.bad("The plan does not come from the home that is enrolled as " + client.getName()
                    + ", or that client is revoked. Ask the user for a new one.");
        }
        return client;
    }

    private static Map<RecoveryKeyTable.Row, SharingRow> replaced(Sql sql, RecoveryPlan plan, Requester client) {
        Map<RecoveryKeyTable.Row, SharingRow> replaced = new LinkedHashMap<>();
        for (RecoveryKeyTable.Row row : RecoveryKeyTable.of(sql, client.getName())) {
            SharingTable.find(sql, row.sharing())
                    .filter(sharing -> !sharing.getDeleted() && !row.key().equals(plan.key()))
                    .ifPresent(sharing -> replaced.put(row, sharing));
        }
        if (replaced.isEmpty()) {
            throw new SigningException(
                    ErrorCode.NOT_FOUND,
                    "No key of " + client.getName()
                            + " has another recovery key here, so there is nothing to approve.");
        }
        return replaced;
    }

    /** The client wrote the plan, and must not be able to make an approval last for ever. */
    private static long until(Sql sql, RecoveryPlan plan) {
        return Math.min(plan.expiresMillis(), sql.now() + RecoveryPlan.LIFE.toMillis());
    }

    private static List<RecoveryKeyTable.Row> rowsOf(Sql sql, SharingRow key) {
        return SharingTable.of(sql, KeyId.of(key)).stream()
                .flatMap(sharing -> RecoveryKeyTable.find(sql, SharingId.of(sharing)).stream())
                .toList();
    }

    private static void record(Sql sql, String action, SharingRow key, String detail) {
        AuditTable.add(sql, AuditTable.byOperator(AuditTable.about(action, key)), AuditTable.DONE, detail);
    }
}
