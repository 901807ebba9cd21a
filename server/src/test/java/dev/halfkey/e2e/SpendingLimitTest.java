package dev.halfkey.e2e;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.EthereumInput;
import dev.halfkey.Hash;
import dev.halfkey.KeySpec;
import dev.halfkey.SignatureValue;
import dev.halfkey.SigningException;
import dev.halfkey.client.KeyFormat;
import dev.halfkey.client.SigningKey;
import dev.halfkey.server.AuditQuery;
import dev.halfkey.server.SigningServer;
import dev.halfkey.server.testing.Backend;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.SignatureException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.web3j.crypto.Keys;
import org.web3j.crypto.RawTransaction;
import org.web3j.crypto.Sign;
import org.web3j.crypto.SignedRawTransaction;
import org.web3j.crypto.TransactionDecoder;
import org.web3j.crypto.TransactionEncoder;
import org.web3j.utils.Numeric;

class SpendingLimitTest {
    private static final String PAYEE = "0x" + "35".repeat(20);

    /** More than 64 bits hold, and not a number that a double holds. */
    private static final BigInteger AMOUNT = BigInteger.TWO.pow(200).add(BigInteger.ONE);

    @TempDir
    Path folder;

    @Tag("heavy")
    @ParameterizedTest
    @EnumSource(Backend.class)
    void sign_200ParallelTransfersOverTwoNodes_staysWithinTheSum(Backend backend) throws Exception {
        String url = backend.create();
        ExecutorService threads = Executors.newFixedThreadPool(24);
        try (Rig rig = new Rig(folder, server -> url == null ? server : server.database(url))) {
            SigningKey first = rig.client().createKey("wallet", KeySpec.of(Curve.SECP256K1));
            rig.admin().setPolicy(limit(AMOUNT.multiply(BigInteger.valueOf(121)).subtract(BigInteger.ONE)));
            SigningServer.Builder other = SigningServer.builder(rig.serverDir()).listen("127.0.0.1:0");
            try (SigningServer node = (url == null ? other : other.database(url)).start()) {
                Path home = Signing.copy(rig.home(), folder.resolve("second"));
                Interceptor.redirect(home, rig.client().servers().get(0).name(), node.address());
                List<SigningKey> wallets = List.of(first, rig.open(home).key("wallet"));
                List<Callable<BigInteger>> transfers = new ArrayList<>();
                for (int i = 0; i < 200; i++) {
                    SigningKey account = wallets.get(i % 2).derive("m/0/" + i % 5);
                    RawTransaction transfer = transfer(i, AMOUNT);
                    transfers.add(() -> spend(account, transfer));
                }

                BigInteger[] spent = {BigInteger.ZERO, BigInteger.ZERO};
                int index = 0;
                for (Future<BigInteger> result : threads.invokeAll(transfers)) {
                    spent[index % 2] = spent[index++ % 2].add(result.get());
                }

                assertEquals(AMOUNT.multiply(BigInteger.valueOf(120)), spent[0].add(spent[1]));
                assertTrue(spent[0].signum() > 0 && spent[1].signum() > 0, "both nodes signed");
                assertEquals(
                        120,
                        rig.admin().audit(AuditQuery.all().outcome("signed")).size());
            }
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void sign_atTheLimitInAnyOtherForm_isRefusedThoughTheDefaultAllows() throws Exception {
        try (Rig rig = new Rig(folder)) {
            SigningKey wallet = rig.client().createKey("wallet", KeySpec.of(Curve.SECP256K1));
            rig.admin().setPolicy(limit(AMOUNT));
            assertEquals(AMOUNT, spend(wallet, transfer(0, AMOUNT)));
            byte[] more = TransactionEncoder.encode(transfer(1, BigInteger.ONE));
            byte[] digest = org.web3j.crypto.Hash.sha3(more);
            RawTransaction legacy = RawTransaction.createEtherTransaction(
                    BigInteger.ONE, BigInteger.TEN, BigInteger.valueOf(21_000), PAYEE, BigInteger.ONE);

            List<Executable> attempts = List.of(
                    () -> wallet.signEthereum(EthereumInput.transaction(more)),
                    () -> wallet.derive("m/9").signEthereum(EthereumInput.transaction(more)),
                    () -> wallet.signDigest(digest),
                    () -> wallet.signDigest(Arrays.copyOf(digest, 48)),
                    () -> wallet.sendingMessages().sign(more, Hash.KECCAK256),
                    () -> wallet.sendingMessages().sign(Arrays.copyOf(more, more.length + 1), Hash.KECCAK256),
                    () -> wallet.signEthereum(EthereumInput.transaction(TransactionEncoder.encode(legacy, 1L))),
                    () -> wallet.signEthereum(EthereumInput.transaction(TransactionEncoder.encode(legacy))));

            for (Executable attempt : attempts) {
                SigningException e = assertThrows(SigningException.class, attempt);
                assertEquals(ErrorCode.REFUSED, e.code());
                assertTrue(e.getMessage().contains("rule 1 (daily"), e.getMessage());
            }
        }
    }

    /** Returns the value of the transaction as web3j reads it once it is signed, or zero if the limit refuses it. */
    private static BigInteger spend(SigningKey account, RawTransaction transfer) throws SignatureException {
        SignatureValue signature;
        try {
            signature = account.signEthereum(EthereumInput.transaction(TransactionEncoder.encode(transfer)));
        } catch (SigningException e) {
            assertTrue(e.getMessage().contains("its sum is limited"), e.getMessage());
            return BigInteger.ZERO;
        }
        byte[] raw = signature.raw();
        Sign.SignatureData parts = new Sign.SignatureData(
                (byte) (27 + signature.recoveryId()), Arrays.copyOf(raw, 32), Arrays.copyOfRange(raw, 32, 64));
        SignedRawTransaction signed = (SignedRawTransaction)
                TransactionDecoder.decode(Numeric.toHexString(TransactionEncoder.encode(transfer, parts)));
        assertEquals(
                new String(account.verifyingKey().encode(KeyFormat.ETHEREUM), US_ASCII),
                Keys.toChecksumAddress(signed.getFrom()));
        return signed.getValue();
    }

    private static RawTransaction transfer(int nonce, BigInteger wei) {
        return RawTransaction.createEtherTransaction(
                1, BigInteger.valueOf(nonce), BigInteger.valueOf(21_000), PAYEE, wei, BigInteger.ONE, BigInteger.TEN);
    }

    private static String limit(BigInteger max) {
        return """
                default: allow
                rules:
                  - name: daily
                    when: eth.chain == 1
                    then: allow
                    sum: {of: eth.value, max: %s, per: 24h}
                """.formatted(max);
    }
}
