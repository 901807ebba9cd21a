package dev.halfkey.server.internal.policy;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.server.PolicyUsage;
import dev.halfkey.proto.server.PolicyUsage.Bucket;
import dev.halfkey.proto.server.PolicyUsage.Counter;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Keeps a key's counts and sums. Each is held in about sixty buckets, however many signatures there are. A bucket
 * counts until its last signature has left the window, so no window ever holds more than the limit, and an amount is
 * freed at most a sixtieth of the window late.
 */
public final class Usage {
    static final Duration MAX_WINDOW = Duration.ofDays(366);

    private static final int BUCKETS = 60;

    private Usage() {}

    /** Reads a key's usage. */
    public static PolicyUsage of(KeyControls controls) {
        try {
            return PolicyUsage.parseFrom(controls.getUsage());
        } catch (InvalidProtocolBufferException e) {
            throw new SigningException(
                    ErrorCode.DAMAGED_STORE, "A key's counts and sums cannot be read. Restore a backup.", e);
        }
    }

    /** Says which limit a signature with these charges would exceed, if any. */
    static Optional<String> exceeded(PolicyUsage usage, List<Charge> charges, long now) {
        for (Charge charge : charges) {
            BigInteger used = current(usage, charge, now).values().stream()
                    .map(Usage::amount)
                    .reduce(BigInteger.ZERO, BigInteger::add);
            if (used.add(charge.amount()).compareTo(charge.max()) > 0) {
                return Optional.of("its " + charge.kind() + " is limited to " + charge.max() + " in "
                        + describe(charge.window()) + ", of which "
                        + charge.max().subtract(used).max(BigInteger.ZERO) + " is left");
            }
        }
        return Optional.empty();
    }

    /**
     * Adds the charges of a signature, and drops whatever has left their windows. Another rule's counter stays for the
     * longest window, since that rule's may have been lengthened.
     */
    public static PolicyUsage add(PolicyUsage usage, List<Charge> charges, long now) {
        PolicyUsage.Builder updated = PolicyUsage.newBuilder();
        usage.getCountersMap().forEach((name, counter) -> {
            if (counter.getBucketsList().stream().anyMatch(bucket -> counts(bucket, MAX_WINDOW.toMillis(), now))) {
                updated.putCounters(name, counter);
            }
        });
        for (Charge charge : charges) {
            long window = charge.window().toMillis();
            NavigableMap<Long, Bucket> buckets = current(usage, charge, now);
            Map.Entry<Long, Bucket> latest = buckets.floorEntry(now);
            Bucket open = latest != null && now - latest.getKey() <= window / BUCKETS
                    ? latest.getValue()
                    : Bucket.newBuilder().setFirstMillis(now).build();
            buckets.put(open.getFirstMillis(), grown(open, now, amount(open).add(charge.amount())));
            updated.putCounters(charge.counter(), counter(buckets));
        }
        return updated.build();
    }

    /** Joins two copies of a key's usage. No total is lower than in either, and what both hold counts once. */
    public static PolicyUsage merge(PolicyUsage one, PolicyUsage other) {
        PolicyUsage.Builder merged = one.toBuilder();
        other.getCountersMap().forEach((name, counter) -> {
            Counter known = one.getCountersOrDefault(name, Counter.getDefaultInstance());
            NavigableMap<Long, Bucket> buckets = new TreeMap<>();
            for (Counter source : List.of(known, counter)) {
                for (Bucket bucket : source.getBucketsList()) {
                    buckets.merge(
                            bucket.getFirstMillis(),
                            bucket,
                            (a, b) -> grown(a, b.getLastMillis(), amount(a).max(amount(b))));
                }
            }
            merged.putCounters(name, counter(buckets));
        });
        return merged.build();
    }

    private static NavigableMap<Long, Bucket> current(PolicyUsage usage, Charge charge, long now) {
        NavigableMap<Long, Bucket> buckets = new TreeMap<>();
        for (Bucket bucket : usage.getCountersOrDefault(charge.counter(), Counter.getDefaultInstance())
                .getBucketsList()) {
            if (counts(bucket, charge.window().toMillis(), now)) {
                buckets.put(bucket.getFirstMillis(), bucket);
            }
        }
        return buckets;
    }

    private static boolean counts(Bucket bucket, long window, long now) {
        return bucket.getLastMillis() + window > now;
    }

    private static Bucket grown(Bucket bucket, long time, BigInteger amount) {
        return bucket.toBuilder()
                .setLastMillis(Math.max(bucket.getLastMillis(), time))
                .setAmount(ByteString.copyFrom(amount.toByteArray()))
                .build();
    }

    private static Counter counter(Map<Long, Bucket> buckets) {
        return Counter.newBuilder().addAllBuckets(buckets.values()).build();
    }

    private static BigInteger amount(Bucket bucket) {
        return new BigInteger(1, bucket.getAmount().toByteArray());
    }

    private static String describe(Duration window) {
        return window.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
    }
}
