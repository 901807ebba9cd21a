package dev.halfkey.client.internal.keys;

import static dev.halfkey.client.internal.keys.ReshareRequests.serversOf;

import dev.halfkey.ErrorCode;
import dev.halfkey.Hash;
import dev.halfkey.KeySpec;
import dev.halfkey.Scheme;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.keys.KeyReports.Report;
import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.client.internal.servers.Servers;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.internal.Plans;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.plan.Plan;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Suite;
import dev.halfkey.internal.reshare.ParentValues;
import dev.halfkey.proto.reshare.Requester;
import dev.halfkey.proto.store.ServerRecord;
import dev.halfkey.proto.wire.DescribeKey;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the plan of a resharing from the home and from what the servers report. It changes nothing. */
public final class Planner {
    private static final ByteString NEWCOMER_LABEL = ByteString.copyFromUtf8("halfkey party identity 1");

    /** A server that reported a far higher generation than the parent could otherwise use up all the numbers. */
    private static final long MAX_NUMBERS_SKIPPED = 1 << 20;

    /**
     * What the user asked for.
     *
     * @param scheme null for the key's own, or DKLs23 for a two-party key
     */
    public record Wanted(
            List<String> parties, int signers, @Nullable Scheme scheme, boolean lostClient) {}

    /**
     * A generation to deal from.
     *
     * @param own the client's share of it, unless that is lost
     * @param holders the roster indices of those who have it and answer, ascending
     */
    private record Parent(Report report, @Nullable HeldShare own, List<Integer> holders) {
        int needed() {
            return report.sharing().suite().sharesToRecover(report.sharing().roster());
        }
    }

    private final Home home;
    private final Servers servers;
    private final Keyring keyring;
    private final ReshareRequests requests;

    public Planner(Home home, Servers servers, Keyring keyring, ReshareRequests requests) {
        this.home = home;
        this.servers = servers;
        this.keyring = keyring;
        this.requests = requests;
    }

    /**
     * Returns the party identity of a client that has lost its share. It is derived from a TLS key of the home, so
     * that writing a plan stores nothing.
     */
    static Identity newcomer(ServerRecord firstServer, ByteString sharingId) {
        ByteString material =
                NEWCOMER_LABEL.concat(firstServer.getIdentity().getSeed()).concat(sharingId);
        return Identity.fromSeed(Hash.SHA256.newDigest().digest(material.toByteArray()));
    }

    /** Plans to move a key to the wanted parties, all of which must answer. */
    public Plan plan(String name, Wanted wanted, Call call) {
        Optional<HeldKey> key = keyring.find(name).filter(HeldKey::isCreated);
        if (!wanted.lostClient() && key.isEmpty()) {
            throw new SigningException(
                    ErrorCode.NOT_FOUND,
                    "There is no key '" + name + "' in " + home.location()
                            + ". Check the name, or plan for a lost client if its home is gone.");
        }
        if (!wanted.lostClient() && key.get().stored().getDeleting()) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The delete of key '" + name + "' is unfinished. Repeat it, or refresh the key.");
        }
        List<ServerRecord> listed = listedServers(wanted);
        List<Pin> staying =
                listed.stream().map(server -> new Pin(server.getPin())).toList();
        KeyReports reports = ask(name, wanted.lostClient() ? null : key.orElseThrow(), staying, call);
        Parent parent =
                choose(name, wanted.lostClient() ? reported(reports) : held(key.orElseThrow(), reports), reports);
        checkNameIsFree(name, key, parent.report(), staying, reports);

        KeyInfo old = parent.report().sharing();
        KeyInfo child = describe(wanted, parent, listed);
        Plans.checkChange(old, child);
        List<Integer> dealers = dealers(parent, staying, reports);
        Plan plan = new Plan(
                parent.report().keyId(),
                name,
                parent.report().imported(),
                old,
                parent.report().generation(),
                parent.report().values(),
                dealers,
                lost(parent, child),
                abandoned(reports),
                child,
                nextNumber(parent.report(), key, reports),
                requesters(old.roster(), dealers),
                keyring.publicRecoveryKey(key),
                System.currentTimeMillis() + Plan.LIFE.toMillis());
        // This makes every check that a server will make of the plan by itself.
        return Plans.decode(plan.encode());
    }

    private List<ServerRecord> listedServers(Wanted wanted) {
        if (wanted.parties().stream().distinct().count() != wanted.parties().size()) {
            throw new SigningException(ErrorCode.BAD_INPUT, "A party is listed twice. List each once.");
        }
        if (wanted.parties().size() < 2) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT, "A key needs at least 2 parties. List all that are to hold a share.");
        }
        return wanted.parties().stream()
                .filter(party -> !party.equals(KeySpec.LOCAL))
                .map(servers::named)
                .toList();
    }

    /** A home without the key cannot know its servers, so it asks all that it is enrolled with. */
    private KeyReports ask(String name, @Nullable HeldKey key, List<Pin> staying, Call call) {
        Stream<Pin> others = key == null
                ? servers.all().stream().map(server -> new Pin(server.getPin()))
                : key.sharings().stream().flatMap(sharing -> serversOf(requests.current(sharing.info())).stream());
        try {
            return requests.describe(
                    DescribeKey.newBuilder().setName(name),
                    Stream.concat(staying.stream(), others).toList(),
                    staying,
                    call);
        } catch (Failure failure) {
            throw new SigningException(
                    failure.code(),
                    failure.getMessage() + " Every new party must answer; leave out one that is lost.",
                    failure.getCause());
        }
    }

    /** Returns the home's generations that some server has committed, newest first. */
    private static List<Parent> held(HeldKey key, KeyReports reports) {
        List<Parent> parents = new ArrayList<>();
        for (HeldShare share : key.shares()) {
            reports.all()
                    .filter(report -> report.committed()
                            && report.alias().equals(Plan.alias(share.ref()))
                            && report.values().equals(ParentValues.of(share.share())))
                    .forEach(report -> parents.add(new Parent(report, share, holders(report, true, reports))));
        }
        return parents;
    }

    /** Returns the generations that the servers report, newest first. */
    private static List<Parent> reported(KeyReports reports) {
        return reports.all()
                .filter(report ->
                        report.committed() && !report.values().getPublicKey().isEmpty())
                .sorted(Comparator.comparingLong(
                                (Report report) -> report.generation().getNumber())
                        .reversed())
                .map(report -> new Parent(report, null, holders(report, false, reports)))
                .toList();
    }

    private static List<Integer> holders(Report report, boolean clientHasIt, KeyReports reports) {
        Roster roster = report.sharing().roster();
        return IntStream.range(0, roster.size())
                .filter(party -> roster.servers().contains(party)
                        ? reports.of(roster.parties().get(party)).contains(report)
                        : clientHasIt)
                .boxed()
                .toList();
    }

    private Parent choose(String name, List<Parent> candidates, KeyReports reports) {
        return candidates.stream()
                .filter(parent -> parent.holders().size() >= parent.needed())
                .findFirst()
                .orElseThrow(() -> tooFew(name, candidates, reports));
    }

    private SigningException tooFew(String name, List<Parent> candidates, KeyReports reports) {
        String silent = reports.failures().values().stream()
                .map(failure -> " " + failure.getMessage())
                .collect(Collectors.joining());
        if (!candidates.isEmpty()) {
            Parent newest = candidates.get(0);
            return new SigningException(
                    ErrorCode.UNAVAILABLE,
                    "Resharing key '" + name + "' takes " + newest.needed() + " of its shares, and only "
                            + newest.holders().size() + " can be reached. Bring back a party, or restore its backup."
                            + " A client with a recovery key can recover its share."
                            + silent);
        }
        if (reports.all().anyMatch(Report::committed)) {
            return new SigningException(
                    ErrorCode.STALE_SHARE,
                    "No server that answered has a share of key '" + name + "' that fits this home's. Use the home that"
                            + " made the last refresh, or plan for a lost client if its home is gone." + silent);
        }
        return new SigningException(
                silent.isEmpty() ? ErrorCode.NOT_FOUND : ErrorCode.UNAVAILABLE,
                "No server that answered has a key '" + name + "' for this client. Check the name, and that this home"
                        + " is enrolled with the key's servers under the name of its owner." + silent);
    }

    private void checkNameIsFree(
            String name, Optional<HeldKey> key, Report parent, List<Pin> staying, KeyReports reports) {
        if (key.filter(held -> !Resharer.isSameKey(held, parent.values())).isPresent()) {
            throw new SigningException(
                    ErrorCode.ALREADY_EXISTS, "This home has another key named '" + name + "'. Use a new home.");
        }
        if (key.isEmpty()) {
            home.keys().checkNewName(name);
        }
        for (Pin server : staying) {
            if (reports.of(server).stream().anyMatch(report -> !report.keyId().equals(parent.keyId()))) {
                throw new SigningException(
                        ErrorCode.ALREADY_EXISTS,
                        "Server '" + servers.nameOf(server) + "' has another key named '" + name
                                + "' for this client. Choose another server.");
            }
        }
    }

    private KeyInfo describe(Wanted wanted, Parent parent, List<ServerRecord> listed) {
        KeyInfo old = parent.report().sharing();
        ByteString id = ShareCreator.newId(home.random());
        boolean local = wanted.parties().contains(KeySpec.LOCAL);
        List<Pin> parties = new ArrayList<>();
        if (local) {
            HeldShare own = parent.own();
            parties.add((own == null ? newcomer(listed.get(0), id) : own.identity()).pin());
        }
        listed.forEach(server -> parties.add(new Pin(server.getPin())));
        Suite suite = old.suite();
        if (wanted.scheme() != null) {
            suite = Suites.of(wanted.scheme(), old.curve());
        } else if (Plans.isTwoParty(old)) {
            suite = Suites.of(Scheme.DKLS23, old.curve());
        }
        return Suites.read(
                new KeyInfo(id, suite, old.curve(), new Roster(parties, local, wanted.signers())).describe());
    }

    /**
     * Takes the client and those who stay before those who leave, so that the fewest must approve and take part. Among
     * equals, a server with a pending share comes first: only a dealer tells a new home what it needs to settle that.
     */
    private static List<Integer> dealers(Parent parent, List<Pin> staying, KeyReports reports) {
        Roster roster = parent.report().sharing().roster();
        List<Pin> pins = roster.parties();
        return parent.holders().stream()
                .sorted(Comparator.<Integer, Boolean>comparing(roster.servers()::contains)
                        .thenComparing(party -> !staying.contains(pins.get(party)))
                        .thenComparing(
                                party -> reports.of(pins.get(party)).stream().allMatch(Report::committed)))
                .limit(parent.needed())
                .sorted()
                .toList();
    }

    private static List<Integer> lost(Parent parent, KeyInfo child) {
        List<Pin> old = parent.report().sharing().roster().parties();
        return IntStream.range(0, old.size())
                .filter(party -> !parent.holders().contains(party)
                        && !child.roster().parties().contains(old.get(party)))
                .boxed()
                .toList();
    }

    private static List<KeyRef> abandoned(KeyReports reports) {
        return reports.pending().stream()
                .filter(pending -> !reports.isCommitted(pending.alias())
                        && !reports.byServer().keySet().containsAll(serversOf(pending.sharing())))
                .map(Report::alias)
                .distinct()
                .toList();
    }

    /** Pending generations count too, since signing may yet commit one on the servers that are left. */
    private static long nextNumber(Report parent, Optional<HeldKey> key, KeyReports reports) {
        long from = parent.generation().getNumber();
        long reported = reports.all()
                .mapToLong(report -> report.generation().getNumber())
                .filter(number -> number > from && number - from < MAX_NUMBERS_SKIPPED)
                .max()
                .orElse(from);
        return Math.max(reported, key.map(HeldKey::generation).orElse(0L)) + 1;
    }

    private List<Requester> requesters(Roster old, List<Integer> dealers) {
        return dealers.stream()
                .filter(old.servers()::contains)
                .map(dealer -> servers.named(servers.nameOf(old.parties().get(dealer))))
                .map(server -> Requester.newBuilder()
                        .setServerPin(server.getPin())
                        .setName(server.getClientName())
                        .setPin(server.getIdentity().getPublicKey())
                        .build())
                .toList();
    }
}
