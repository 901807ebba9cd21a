package dev.halfkey.server.internal.admin;

import dev.halfkey.Curve;
import dev.halfkey.internal.algorithm.Algorithm;
import dev.halfkey.internal.algorithm.SigningInput;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.ethereum.EthereumInputs;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.policy.Facts;
import dev.halfkey.server.internal.policy.Policy;
import dev.halfkey.server.internal.policy.Ruling;
import dev.halfkey.server.internal.runtime.ShareCache;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A request that is only put to the policy file. Nothing is signed, counted or audited. */
public record DryRun(
        String client,
        String owner,
        String keyName,
        KeyPath path,
        String source,
        @Nullable Instant time,
        BiFunction<Algorithm, Curve, SigningInput> input) {

    /** Returns what a policy says, or for null the one in force, given the key's counts and sums as they are. */
    public Ruling against(@Nullable String policy, Database database) {
        SharingRow key = database.read(sql -> Control.find(sql, owner, keyName));
        Instant when = time != null ? time : Instant.ofEpochMilli(database.read(Sql::now));
        KeyInfo info = ShareCache.info(key);
        SigningInput accepted = input.apply(info.algorithm(), info.curve());
        Facts facts = new Facts(
                new Facts.Request(client, owner, key.getCreator(), keyName, path.toString(), when, source),
                Facts.Input.of(
                        info,
                        accepted,
                        EthereumInputs.of(info.curve(), accepted).orElse(null)));
        return Optional.ofNullable(policy)
                .or(new PolicyControl(database)::text)
                .map(text -> Policy.parse(text).decide(facts))
                .orElse(Ruling.WITHOUT_POLICY)
                .within(key.getControls(), when.toEpochMilli());
    }
}
