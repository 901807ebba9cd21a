package dev.halfkey.internal.recovery;

import dev.halfkey.internal.Suites;
import dev.halfkey.internal.grant.ShareEncryption;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Share;
import dev.halfkey.proto.recovery.BackedUpShare;
import dev.halfkey.proto.recovery.ShareBackupContent;
import dev.halfkey.proto.recovery.SignedShareBackup;
import dev.halfkey.proto.store.HeldGeneration;
import dev.halfkey.proto.store.HeldHandover;
import dev.halfkey.proto.store.HeldRecoveryKey;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;

/**
 * One generation of a client's share, as its servers keep it: the secret share verifiably encrypted, the rest of the
 * key's record in an ordinary box, and a signature on both.
 */
public final class ShareBackup {
    /** Above the largest backup, which is that of a resharing to 32 parties on P-521. */
    static final int MAX_BYTES = 96 << 10;

    /** More than the box's encryption, the signature and their framing add. */
    private static final int OVERHEAD_BYTES = 512;

    /** A client that holds a share is the first party of every roster. */
    static final int CLIENT_PARTY = 0;

    private static final ByteString LABEL = ByteString.copyFromUtf8("halfkey share backup 1");

    /** A key's record with one generation, and when its backup was made. */
    public record Opened(KeyRecord key, long madeMillis) {}

    private ShareBackup() {}

    /** Backs up the newest generation of a key's newest sharing. */
    public static ByteString make(KeyRecord key, HeldRecoveryKey held, long nowMillis, SecureRandom random)
            throws Abort {
        RecoveryPublicKey recovery = new RecoveryPublicKey(held.getPublicKey());
        KeyInfo info = Suites.read(key.getKey());
        HeldGeneration newest = key.getGenerations(key.getGenerationsCount() - 1);
        ClientShare share = info.suite().clientShare(info, newest.getShare().toByteArray());
        BackedUpShare subject = describe(info, newest.getGeneration(), share);
        ShareBackupContent.Builder content =
                ShareBackupContent.newBuilder().setShare(subject).setMadeMillis(nowMillis);
        Optional<Scalar> x = info.suite().secretOf(share);
        if (x.isPresent()) {
            content.setRows(encryption(info, subject, recovery).encrypt(x.get(), random));
        }
        ByteString rest = info.suite().withSecret(newest.getShare(), ByteString.EMPTY);
        KeyRecord boxed =
                forBox(key, rest, MAX_BYTES - OVERHEAD_BYTES - content.build().getSerializedSize());
        return sign(content.setBox(seal(boxed, recovery, random)).build(), held);
    }

    /** Checks, against a server's own share, that the recovery key can decrypt the client's. */
    public static void verify(
            ByteString backup, RecoveryPublicKey recovery, KeyInfo info, Generation generation, Share own)
            throws Abort {
        ShareBackupContent content = signedContent(backup, recovery);
        BackedUpShare subject = describe(info, generation, own);
        RecoveryCheck.BACKUP_SUBJECT.require(content.getShare().equals(subject));
        if (info.roster().clientHoldsShare()) {
            encryption(info, subject, recovery).verify(content.getRows());
        }
    }

    /** Tells whether a backup that was verified once is still whole, and is for this recovery key. */
    public static boolean isIntact(ByteString backup, RecoveryPublicKey recovery) {
        try {
            signedContent(backup, recovery);
            return true;
        } catch (Abort e) {
            return false;
        }
    }

    /** Checks and decrypts a backup of the key with this name. */
    public static Opened open(ByteString backup, RecoverySecret secret, String name) throws Abort {
        RecoveryPublicKey recovery = secret.publicKey();
        ShareBackupContent content = signedContent(backup, recovery);
        BackedUpShare subject = content.getShare();
        KeyInfo info = Suites.read(subject.getSharing());
        KeyRecord boxed = unseal(content.getBox(), secret);
        RecoveryCheck.BACKUP_KEY_NAME.require(boxed.getName().equals(name));
        ByteString encoded = boxed.getGenerations(0).getShare();
        if (info.roster().clientHoldsShare()) {
            Scalar x = encryption(info, subject, recovery).decrypt(content.getRows(), secret.decryptionKey());
            encoded = info.suite().withSecret(encoded, ByteString.copyFrom(x.encode()));
            x.wipe();
        }
        ClientShare share = info.suite().clientShare(info, encoded.toByteArray());
        RecoveryCheck.BACKUP_PUBLIC_KEY.require(
                describe(info, subject.getGeneration(), share).equals(subject));
        KeyRecord key = boxed.toBuilder()
                .setKey(info.describe())
                .setGenerations(
                        0,
                        HeldGeneration.newBuilder()
                                .setGeneration(subject.getGeneration())
                                .setShare(encoded))
                .setRecoveryKey(secret.forHome())
                .build();
        return new Opened(key, content.getMadeMillis());
    }

    static ByteString sign(ShareBackupContent content, HeldRecoveryKey held) {
        ByteString bytes = content.toByteString();
        return SignedShareBackup.newBuilder()
                .setContent(bytes)
                .setSignature(Identity.from(held.getBackupSigner()).sign(signedBytes(held.getPublicKey(), bytes)))
                .build()
                .toByteString();
    }

    static ByteString seal(KeyRecord boxed, RecoveryPublicKey recovery, SecureRandom random) throws Abort {
        byte[] plaintext = boxed.toByteArray();
        byte[] randomness = new byte[ShareEncryption.KEY_BYTES];
        random.nextBytes(randomness);
        Optional<ByteString> box =
                ShareEncryption.seal(recovery.encryptionKey(), LABEL.toByteArray(), plaintext, randomness);
        Arrays.fill(plaintext, (byte) 0);
        Arrays.fill(randomness, (byte) 0);
        RecoveryCheck.BACKUP_KEY_AGREEMENT.require(box.isPresent());
        return box.orElseThrow();
    }

    static KeyRecord unseal(ByteString box, RecoverySecret secret) throws Abort {
        byte[] plaintext = ShareEncryption.open(
                        secret.decryptionKey(), secret.publicKey().encryptionKey(), LABEL.toByteArray(), box)
                .orElse(new byte[0]);
        KeyRecord boxed = Decode.message(KeyRecord.parser(), ByteString.copyFrom(plaintext));
        Arrays.fill(plaintext, (byte) 0);
        RecoveryCheck.BACKUP_BOX.require(boxed.getGenerationsCount() == 1);
        return boxed;
    }

    /** Leaves out certificates and aliases, which change without a new generation. */
    private static KeyRecord forBox(KeyRecord key, ByteString shareLessSecret, int room) {
        KeyRecord.Builder boxed = KeyRecord.newBuilder();
        // With its first generation, a resharing's evidence lets the new home retire the shares before it.
        if (key.hasHandover() && key.getGenerationsCount() == 1) {
            boxed.setHandover(key.getHandover());
        }
        boxed.setName(key.getName())
                .addGenerations(HeldGeneration.newBuilder().setShare(shareLessSecret))
                .setPartyIdentity(key.getPartyIdentity())
                .setImported(key.getImported())
                .setCreatedMillis(key.getCreatedMillis())
                .setOrigin(key.getOrigin())
                .setKeyId(key.getKeyId())
                .setOwner(key.getOwner())
                .setGranted(key.getGranted());
        // The new home must go on asking the servers that have yet to erase their old shares.
        for (HeldHandover handover : key.getUnretiredList()) {
            if (boxed.addUnretired(handover).build().getSerializedSize() > room) {
                boxed.removeUnretired(boxed.getUnretiredCount() - 1);
            }
        }
        return boxed.build();
    }

    private static ShareBackupContent signedContent(ByteString backup, RecoveryPublicKey recovery) throws Abort {
        MessageCheck.MESSAGE_SIZE.require(backup.size() <= MAX_BYTES);
        SignedShareBackup signed = Decode.message(SignedShareBackup.parser(), backup);
        RecoveryCheck.BACKUP_SIGNATURE.require(recovery.backupSigner()
                .signed(signedBytes(recovery.bytes(), signed.getContent()), signed.getSignature()));
        return Decode.message(ShareBackupContent.parser(), signed.getContent());
    }

    private static byte[] signedBytes(ByteString recoveryKey, ByteString content) {
        return LABEL.concat(recoveryKey).concat(content).toByteArray();
    }

    private static BackedUpShare describe(KeyInfo info, Generation generation, Share any) {
        BackedUpShare.Builder subject = BackedUpShare.newBuilder()
                .setSharing(info.describe())
                .setGeneration(generation)
                .setPublicKey(ByteString.copyFrom(any.publicKey().encode()));
        if (info.roster().clientHoldsShare()) {
            subject.setPublicShare(ByteString.copyFrom(
                    info.suite().publicShareOf(CLIENT_PARTY, any).encode()));
        }
        return subject.build();
    }

    private static VerifiableEncryption encryption(KeyInfo info, BackedUpShare subject, RecoveryPublicKey recovery)
            throws Abort {
        Point publicKey = Decode.point(info.group(), subject.getPublicKey());
        Point publicShare = Decode.point(info.group(), subject.getPublicShare());
        return new VerifiableEncryption(
                info, subject.getGeneration(), publicKey, CLIENT_PARTY, publicShare, recovery.encryptionKey());
    }
}
