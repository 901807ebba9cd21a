package dev.halfkey.server.internal.session;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.Scheme;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.codec.Invitation;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Setup;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.lockout.DecryptionLease;
import dev.halfkey.server.internal.lockout.DecryptionLease.Claim;
import dev.halfkey.server.internal.session.Scripted.Script;
import dev.halfkey.server.internal.signing.ConnectionTickets;
import dev.halfkey.server.internal.store.AsTheServer;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.InvitationDates;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.shaded.protobuf.ByteString;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Rows that were written while the database's clock was ahead, read after it has been set back. */
class ClockJumpTest extends TwoNodes {
    private static final long DAY = Duration.ofDays(1).toMillis();

    @Test
    void hourlyLimit_ignoresSignaturesDatedTomorrow_andStillHolds() {
        operator.limit(Rows.CLIENT, "k", 1);
        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());
        AsTheServer.execute(dir, url, "UPDATE audit SET at = at + " + DAY);

        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());
        assertEquals("REFUSED", two.plain("k", Script.SUCCEED).sign());
    }

    @Test
    void hourlyLimit_isNotLiftedByASmallCorrection() {
        operator.limit(Rows.CLIENT, "k", 1);
        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());
        AsTheServer.execute(dir, url, "UPDATE audit SET at = at + 50000");

        assertEquals("REFUSED", one.plain("k", Script.SUCCEED).sign());
    }

    @Test
    void lease_thatEndsTomorrow_isCutToItsUsualLength() {
        long tomorrow = now() + DAY;
        Rows.guard(
                one.store,
                "k",
                guard -> guard.toBuilder()
                        .setLeaseHolder("another node")
                        .setLeaseExpiresMillis(tomorrow)
                        .build());
        Claim claim = one.node.lease.join(keyId(), Rows.CLIENT, unused -> {}).orElseThrow();

        assertFalse(claim.tryAcquire(sql ->
                SharingTable.status(sql, Rows.id("k"), Rows.generation(1)).orElseThrow()));

        assertTrue(controls().getLeaseExpiresMillis() <= now() + DecryptionLease.LEASE.toMillis());
        assertEquals("another node", controls().getLeaseHolder());
        assertEquals(0, controls().getStrikes());
    }

    @Test
    void setup_datedTomorrow_doesNotOutliveARefreshThatFollowsIt() {
        Roster roster =
                new Roster(List.of(new Pin(Rows.PIN), one.store.identity().pin()), true, 2);
        KeyInfo key = new KeyInfo(Rows.id("k").id(), Suites.of(Scheme.DKLS), Curve.P256, roster);
        ConnectionTickets tickets = one.node.newTickets();
        long now = now();
        tickets.putSetup(key, Setup.NONE, now + DAY);

        assertTrue(tickets.setup(key, now - DAY, now).isPresent());
        assertFalse(tickets.setup(key, now + 1, now).isPresent());
    }

    @Test
    void token_madeTomorrow_getsItsLifetimeFromToday() {
        ByteString secret = Invitation.parse(operator.invite("bob", "127.0.0.1:1", Duration.ofHours(1)))
                .secret();
        shiftInvitations(DAY);

        InvitationDates.correct(one.store.database());

        assertTrue(isInvited(secret));
        shiftInvitations(-Duration.ofMinutes(61).toMillis());
        assertFalse(isInvited(secret));
    }

    private void shiftInvitations(long millis) {
        String shift = " + (" + millis + ")";
        AsTheServer.execute(
                dir,
                url,
                "UPDATE invitations SET created_at = created_at" + shift + ", expires_at = expires_at" + shift);
    }

    private boolean isInvited(ByteString secret) {
        return one.store
                .database()
                .read(sql -> ClientTable.invitation(sql, secret))
                .isPresent();
    }

    private long now() {
        return one.store.database().read(Sql::now);
    }
}
