package dev.halfkey.client.internal.keys;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.client.internal.net.Retry;
import dev.halfkey.client.internal.servers.Fanout;
import dev.halfkey.client.internal.servers.Servers;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.wire.CheckDelete;
import dev.halfkey.proto.wire.Delete;
import dev.halfkey.proto.wire.Discard;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Fence;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.proto.wire.Open;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import java.nio.file.Files;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;

/**
 * Deletes keys, in four steps: every server agrees, the home marks the key, the servers erase their shares, and the
 * home erases its own. A delete that fails before the mark has changed nothing, and one that fails after it can be
 * repeated.
 */
public final class Deletion {
    private final Home home;
    private final Servers servers;
    private final Keyring keyring;
    private final Executor network;

    public Deletion(Home home, Servers servers, Keyring keyring, Executor network) {
        this.home = home;
        this.servers = servers;
        this.keyring = keyring;
        this.network = network;
    }

    /** Erases a key here, and on each of its servers that is not skipped. */
    public void delete(String name, Collection<String> skipped, Call call) {
        if (Files.notExists(home.keys().file(name))) {
            throw keyring.missing(name);
        }
        home.locks().forKey(name, call.nanosLeft(), () -> {
            HeldKey key = readOrSetAside(name);
            Map<Integer, Request> erasures = agreeAll(key, partiesToAsk(key, skipped), call);
            // A key whose creation has not finished is not listed, and so needs no mark.
            if (key.isRevealed() && !key.stored().getDeleting()) {
                keyring.store(key.stored().toBuilder().setDeleting(true));
            }
            eraseAll(key, erasures, call);
            keyring.erase(name);
            return key;
        });
    }

    /** A server deletes only for the holder of a share, so a damaged key can be taken out of the home and no more. */
    private HeldKey readOrSetAside(String name) {
        try {
            return keyring.reread(name).orElseThrow(() -> keyring.missing(name));
        } catch (SigningException e) {
            if (e.code() != ErrorCode.DAMAGED_STORE) {
                throw e;
            }
            home.keys().setAside(name);
            keyring.erase(name);
            throw new SigningException(
                    ErrorCode.DAMAGED_STORE,
                    "The file of key '" + name + "' is damaged, so it was only set aside, as "
                            + home.keys().file(name) + ".damaged-*. The servers keep their shares, and the name stays"
                            + " taken there. To erase those, restore the key from a backup and delete it again.",
                    e);
        }
    }

    private Collection<Integer> partiesToAsk(HeldKey key, Collection<String> skipped) {
        if (skipped.isEmpty()) {
            return key.info().roster().servers();
        }
        Map<String, Integer> byName = new LinkedHashMap<>();
        key.info().roster().servers().forEach(party -> byName.put(servers.nameOf(pin(key, party)), party));
        for (String server : skipped) {
            if (!byName.containsKey(server)) {
                throw new SigningException(
                        ErrorCode.BAD_INPUT,
                        "'" + server + "' is not a server of key '" + key.name() + "'. Its servers are "
                                + String.join(", ", byName.keySet()) + ".");
            }
        }
        byName.keySet().removeAll(skipped);
        return byName.values();
    }

    /** Returns, for each server, the request that will erase its shares. */
    private Map<Integer, Request> agreeAll(HeldKey key, Collection<Integer> parties, Call call) {
        String outcome = key.stored().getDeleting() ? unfinished(key) : "Nothing was erased.";
        return askAll(parties, call, (party, branch) -> agree(key, pin(key, party), branch), outcome);
    }

    private void eraseAll(HeldKey key, Map<Integer, Request> erasures, Call call) {
        Fanout.Question<Response> erase =
                (party, branch) -> send(pin(key, party), Objects.requireNonNull(erasures.get(party)), branch);
        askAll(erasures.keySet(), call, erase, unfinished(key));
    }

    private Request agree(HeldKey key, Pin server, Call call) throws Failure {
        if (!key.isRevealed()) {
            KeyRef first = key.newest().ref();
            Request fence = Request.newBuilder()
                    .setFence(Fence.newBuilder().setKey(first))
                    .build();
            if (!send(server, fence, call).getFence().getCommitted()) {
                return Request.newBuilder()
                        .setDiscard(Discard.newBuilder().setKey(first))
                        .build();
            }
        }
        // After a refresh that was cut short, the servers need not all have the same generation.
        KeyRef accepted = GenerationFallback.tryEach(key, held -> {
            check(server, held.ref(), call);
            return held.ref();
        });
        return Request.newBuilder()
                .setDelete(Delete.newBuilder().setKey(accepted))
                .build();
    }

    private void check(Pin server, KeyRef ref, Call call) throws Failure {
        Request check = Request.newBuilder()
                .setCheckDelete(CheckDelete.newBuilder().setKey(ref))
                .build();
        try {
            send(server, check, call);
        } catch (Failure failure) {
            if (!failure.is(Error.Code.UNSUPPORTED)) {
                throw failure;
            }
            Retry.run(call, () -> checkWithOpen(server, ref, call));
        }
    }

    /** Asks a 1.0.0 server for a ticket, which it refuses for each reason for which it would refuse a delete. */
    private boolean checkWithOpen(Pin server, KeyRef ref, Call call) throws Failure {
        Request open =
                Request.newBuilder().setOpen(Open.newBuilder().setKey(ref)).build();
        try {
            servers.pool(server).send(open, call);
        } catch (Failure failure) {
            // A failure of the client's own has the default code too, but no detail.
            boolean unreadableShare = failure.is(Error.Code.FAILED)
                    && !failure.error().getDetail().isEmpty();
            boolean stopsOnlySigning = unreadableShare
                    || failure.is(Error.Code.NO_SUCH_KEY)
                    || failure.is(Error.Code.NO_TICKET)
                    || failure.is(Error.Code.LOCKED);
            if (!stopsOnlySigning) {
                throw failure;
            }
        }
        return true;
    }

    /** Asks the servers at once, and adds to any error what has become of the key. */
    private <T> Map<Integer, T> askAll(
            Collection<Integer> parties, Call call, Fanout.Question<T> question, String outcome) {
        SigningException error;
        try {
            return Fanout.ask(parties, call, network, question).all();
        } catch (Failure failure) {
            error = failure.toException();
        } catch (SigningException e) {
            error = e;
        }
        throw new SigningException(error.code(), error.getMessage() + " " + outcome, error.getCause());
    }

    private Response send(Pin server, Request request, Call call) throws Failure {
        return Retry.run(call, () -> servers.pool(server).send(request, call));
    }

    private static Pin pin(HeldKey key, int party) {
        return key.info().roster().parties().get(party);
    }

    private static String unfinished(HeldKey key) {
        return "The delete of '" + key.name() + "' is unfinished, and some shares may be gone. Repeat it.";
    }
}
