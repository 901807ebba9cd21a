package dev.halfkey.e2e;

import static dev.halfkey.ethereum.Samples.MAIL;
import static dev.halfkey.ethereum.Samples.PAYEE;
import static dev.halfkey.ethereum.Samples.TOKEN;
import static java.math.BigInteger.TEN;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.web3j.crypto.Hash.sha3;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.EthereumInput;
import dev.halfkey.Hash;
import dev.halfkey.KeySpec;
import dev.halfkey.SignatureValue;
import dev.halfkey.cli.testing.Cli;
import dev.halfkey.client.KeyFormat;
import dev.halfkey.client.SigningKey;
import dev.halfkey.ethereum.Samples;
import dev.halfkey.jca.HalfkeyProvider;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.server.SigningPolicy.Decision;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Expect;
import dev.halfkey.testing.Independent;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Signature;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.web3j.crypto.Keys;
import org.web3j.crypto.RawTransaction;
import org.web3j.crypto.Sign;
import org.web3j.crypto.SignedRawTransaction;
import org.web3j.crypto.StructuredDataEncoder;
import org.web3j.crypto.TransactionDecoder;
import org.web3j.crypto.TransactionEncoder;
import org.web3j.utils.Numeric;

/** Ethereum inputs on their way from a wallet to a policy, with web3j recovering each signer. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class EthereumTest {
    private static final RawTransaction PAYMENT = Samples.transaction(PAYEE, TEN, "");
    private static final byte[] UNSIGNED = TransactionEncoder.encode(PAYMENT);
    private static final byte[] LOGIN = "12 Grüße\r\n".getBytes(UTF_8);

    private volatile SigningPolicy rules;
    private volatile Optional<Map<String, Object>> seen;
    private Rig rig;
    private Interceptor wire;
    private SigningKey key;
    private String address;
    private Cli cli;

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        rig = new Rig(
                folder,
                server -> server.policy(request -> {
                    seen = request.ethereum().map(EthereumInput::fields);
                    return rules.decide(request);
                }));
        wire = Interceptor.of(rig);
        key = rig.restartClient().createKey("wallet", KeySpec.of(Curve.SECP256K1));
        address = "0x"
                + Keys.getAddress(Numeric.toHexString(Arrays.copyOfRange(Independent.point(key.publicKey()), 1, 65)));
        cli = Cli.fresh(folder).with("HALFKEY_HOME", rig.home().toString()).with("HALFKEY_PASSPHRASE", Rig.PASSPHRASE);
    }

    @BeforeEach
    void allowEverything() {
        rules = request -> Decision.allow();
        wire.set(Interceptor.Rule.HONEST);
    }

    @AfterAll
    void stop() throws IOException {
        wire.close();
        rig.close();
    }

    @Test
    void signEthereum_transaction_isAcceptedByWeb3j() throws Exception {
        RawTransaction payment = PAYMENT;
        // snippet: send
        SignatureValue signature = key.signEthereum(EthereumInput.transaction(TransactionEncoder.encode(payment)));
        byte[] raw = signature.raw();
        byte v = (byte) (27 + signature.recoveryId()); // for EIP-1559, web3j turns this back into the id
        byte[] signed = TransactionEncoder.encode(
                payment, new Sign.SignatureData(v, Arrays.copyOf(raw, 32), Arrays.copyOfRange(raw, 32, 64)));
        // end snippet

        assertEquals(
                address, ((SignedRawTransaction) TransactionDecoder.decode(Numeric.toHexString(signed))).getFrom());
        assertEquals(TEN, seen.orElseThrow().get("value"));
    }

    @Test
    void signEthereum_messageAndTypedData_recoverTheAccountAndReachThePolicy() throws Exception {
        assertSigner(Sign.getEthereumMessageHash(LOGIN), key.signEthereum(EthereumInput.message(LOGIN)));
        assertEquals("12 Grüße\r\n", seen.orElseThrow().get("text"));

        assertSigner(new StructuredDataEncoder(MAIL).hashStructuredData(), key.signEthereum(mail()));
        assertEquals(Optional.of(mail().fields()), seen);

        key.signEthereum(EthereumInput.typedData(MAIL + " ".repeat((256 << 10) - MAIL.length())));
        assertEquals(Optional.of(mail().fields()), seen);
    }

    @Test
    void sign_sameBytesAsAPlainMessage_decodeTheSame() throws Exception {
        for (EthereumInput input : List.of(EthereumInput.transaction(UNSIGNED), EthereumInput.message(LOGIN))) {
            assertSigner(sha3(input.encoded()), key.sendingMessages().sign(input.encoded(), Hash.KECCAK256));
            assertEquals(Optional.of(input.fields()), seen);
        }
    }

    @Test
    void policy_thatAllowsOneRecipient_isNotBypassedByAnotherForm() {
        String treasury = PAYEE;
        // snippet: policy
        SigningPolicy policy = request -> {
            Map<String, Object> fields =
                    request.ethereum().map(EthereumInput::fields).orElse(Map.of());
            return BigInteger.ONE.equals(fields.get("chain_id")) && treasury.equals(fields.get("to"))
                    ? Decision.allow()
                    : Decision.refuse("only transactions to the treasury are signed");
        };
        // end snippet
        rules = policy;
        byte[] elsewhere = TransactionEncoder.encode(Samples.transaction(TOKEN, TEN, ""));
        byte[] padded = Arrays.copyOf(UNSIGNED, UNSIGNED.length + 1);

        key.signEthereum(EthereumInput.transaction(UNSIGNED));
        Expect.error(ErrorCode.REFUSED, () -> key.signEthereum(EthereumInput.transaction(elsewhere)), "treasury");
        Expect.error(ErrorCode.REFUSED, () -> key.sign(UNSIGNED, Hash.KECCAK256), "treasury");
        Expect.error(ErrorCode.REFUSED, () -> key.sendingMessages().sign(UNSIGNED, Hash.SHA256), "treasury");
        Expect.error(ErrorCode.REFUSED, () -> key.sendingMessages().sign(padded, Hash.KECCAK256), "treasury");
    }

    @Test
    void server_jsonThatIsNotWhatIsSigned_isNotShown() {
        replaceJson(MAIL.replace("Hello", "Goodbye"));
        key.signEthereum(mail());
        assertEquals(Optional.empty(), seen);

        key.signEthereum(EthereumInput.transaction(UNSIGNED));
        assertEquals("transaction", seen.orElseThrow().get("kind"));

        replaceJson(MAIL + " ".repeat(256 << 10));
        Expect.error(ErrorCode.BAD_INPUT, () -> key.signEthereum(mail()), "256 KiB");
    }

    @Test
    void sign_serverWithoutTheFeature_signsDigestsAndExplainsTheRest() throws Exception {
        wire.set((request, server) -> {
            assertEquals("", request.getSign().getHash());
            return server.send(request);
        });
        wire.listsFeatures = false;
        try {
            SigningKey early = rig.open(rig.home()).key("wallet");

            assertSigner(sha3(UNSIGNED), early.sign(new ByteArrayInputStream(UNSIGNED), Hash.KECCAK256));
            Expect.error(ErrorCode.BAD_INPUT, () -> early.signEthereum(mail()), "'ethereum'", "Upgrade the server");
        } finally {
            wire.listsFeatures = true;
        }
    }

    @Test
    void signEthereum_keyOnAnotherCurve_isRefused() {
        SigningKey other = rig.client().createKey("other", KeySpec.of(Curve.P256));

        Expect.error(ErrorCode.BAD_INPUT, () -> other.signEthereum(mail()), "secp256k1", "P-256");
    }

    @Test
    void provider_keccak256WithEcdsa_signsThatDigest() throws Exception {
        Signature signer = Signature.getInstance("Keccak256withECDSA", new HalfkeyProvider());
        signer.initSign(HalfkeyProvider.privateKey(key));
        signer.update(UNSIGNED);

        assertTrue(key.verifyingKey().verifyDigest(sha3(UNSIGNED), signer.sign()));
    }

    @Test
    void command_transactionsAsTheyAreSaved_areSignedAlike() throws Exception {
        String hex = Numeric.toHexString(UNSIGNED);
        cli.write("a.hex", hex + "\n");
        Files.writeString(cli.folder().resolve("b.hex"), hex.substring(2).toUpperCase() + "\r\n", UTF_16);
        Files.write(cli.folder().resolve("c.bin"), UNSIGNED);

        cli.run("sign wallet ./a.hex ./b.hex ./c.bin --ethereum transaction --format recoverable --suffix .sig")
                .ok();

        for (String file : List.of("a.hex", "b.hex", "c.bin")) {
            assertSigner(sha3(UNSIGNED), cli.read(file + ".sig"));
        }
        assertEquals(PAYEE, seen.orElseThrow().get("to"));
    }

    @Test
    void command_messageTypedDataAndPlainKeccak_recoverTheAccount() throws Exception {
        String sign = "sign wallet - --format recoverable ";

        assertSigner(
                Sign.getEthereumMessageHash(LOGIN),
                cli.run(sign + "--ethereum message", new ByteArrayInputStream(LOGIN))
                        .decoded());
        assertSigner(
                sha3(mail().encoded()),
                cli.run(sign + "--ethereum typed-data", "\ufeff" + MAIL).decoded());
        cli.write("text", "abc");
        cli.run("sign wallet ./text --hash keccak256 --format recoverable --out ./text.sig")
                .ok();
        assertSigner(sha3("abc".getBytes(UTF_8)), cli.read("text.sig"));
        Files.write(cli.folder().resolve("wallet.pem"), key.verifyingKey().encode(KeyFormat.PEM));
        cli.run("verify ./text --hash keccak256 --pubkey ./wallet.pem --signature ./text.sig")
                .ok();
    }

    @Test
    void command_badInput_namesTheCause() {
        byte[] latin1 = MAIL.replace("Bob!", "Zoë").getBytes(StandardCharsets.ISO_8859_1);

        cli.run("sign wallet - --ethereum transaction", "0x02c").failed(2, "standard input", "length is odd");
        cli.run("sign wallet - --ethereum typed-data", new ByteArrayInputStream(latin1))
                .failed(2, "UTF-8");
        cli.run("sign wallet - --ethereum message --hash sha256").failed(2, "--hash");
        cli.run("sign wallet --ethereum message --digest " + "00".repeat(32)).failed(2, "--digest");
    }

    private void replaceJson(String json) {
        wire.set((request, server) -> {
            Request.Builder changed = request.toBuilder();
            if (request.hasSign()) {
                changed.getSignBuilder().setTypedData(ByteString.copyFromUtf8(json));
            }
            return server.send(changed.build());
        });
    }

    private static EthereumInput mail() {
        return EthereumInput.typedData(MAIL);
    }

    private void assertSigner(byte[] digest, SignatureValue signature) throws Exception {
        byte[] recoverable = Arrays.copyOf(signature.raw(), 65);
        recoverable[64] = (byte) signature.recoveryId();
        assertSigner(digest, recoverable);
    }

    private void assertSigner(byte[] digest, byte[] recoverable) throws Exception {
        Sign.SignatureData parts = new Sign.SignatureData(
                (byte) (27 + recoverable[64]), Arrays.copyOf(recoverable, 32), Arrays.copyOfRange(recoverable, 32, 64));
        assertEquals(address, "0x" + Keys.getAddress(Sign.signedMessageHashToKey(digest, parts)));
    }
}
