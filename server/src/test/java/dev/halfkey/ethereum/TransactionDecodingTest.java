package dev.halfkey.ethereum;

import static dev.halfkey.ethereum.Samples.MAX;
import static dev.halfkey.ethereum.Samples.PAYEE;
import static dev.halfkey.ethereum.Samples.TOKEN;
import static dev.halfkey.ethereum.Samples.callData;
import static dev.halfkey.ethereum.Samples.tokenCall;
import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TEN;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.halfkey.ErrorCode;
import dev.halfkey.EthereumInput;
import dev.halfkey.SigningException;
import dev.halfkey.testing.Expect;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.web3j.crypto.AccessListObject;
import org.web3j.crypto.Credentials;
import org.web3j.crypto.RawTransaction;
import org.web3j.crypto.TransactionEncoder;
import org.web3j.utils.Numeric;

class TransactionDecodingTest {
    private final Random random = new Random(155);

    @Test
    void transaction_randomOnesOfEveryType_haveTheFieldsThatWeb3jEncoded() {
        for (int i = 0; i < 400; i++) {
            long chain = 1 + random.nextInt(1 << random.nextInt(31));
            BigInteger nonce = number(64);
            BigInteger gas = number(64);
            BigInteger price = number(256);
            BigInteger tip = number(256);
            BigInteger value = i < 4 ? MAX : number(256);
            String to = hex(20);
            String data = hex(random.nextInt(1 << random.nextInt(10)));
            List<AccessListObject> access = List.of(new AccessListObject(hex(20), List.of(hex(32), hex(32))));
            RawTransaction legacy = RawTransaction.createTransaction(nonce, price, gas, to, value, data);
            byte[] encoded = switch (i % 4) {
                case 0 -> TransactionEncoder.encode(legacy);
                case 1 -> TransactionEncoder.encode(legacy, chain);
                case 2 ->
                    TransactionEncoder.encode(
                            RawTransaction.createTransaction(chain, nonce, price, gas, to, value, data, access));
                default ->
                    TransactionEncoder.encode(
                            RawTransaction.createTransaction(chain, nonce, gas, to, value, data, tip, price, access));
            };

            int type = Math.max(0, i % 4 - 1);
            Map<String, Object> expected = new HashMap<>(Map.of("kind", "transaction", "nonce", nonce, "to", to));
            expected.putAll(Map.of("type", BigInteger.valueOf(type), "value", value, "data", data));
            expected.putAll(Map.of("gas", gas, "max_fee_per_gas", price, "max_fee", gas.multiply(price)));
            Map<String, Object> entry = Map.of(
                    "address", access.get(0).getAddress(),
                    "storage_keys", access.get(0).getStorageKeys());
            expected.put("access_list", type == 0 ? List.of() : List.of(entry));
            if (i % 4 != 0) {
                expected.put("chain_id", BigInteger.valueOf(chain));
            }
            if (type == 2) {
                expected.put("max_priority_fee_per_gas", tip);
            }
            assertEquals(expected, fields(encoded));
            assertArrayEquals(encoded, EthereumInput.transaction(encoded).encoded());
        }
    }

    @Test
    void transaction_tokenCalls_showTheirArgumentsExactly() {
        assertEquals(
                Map.of("method", "transfer", "to", PAYEE, "amount", MAX.subtract(ONE)),
                fields(tokenCall(callData("transfer", MAX.subtract(ONE), PAYEE)))
                        .get("erc20"));
        assertEquals(
                Map.of("method", "approve", "to", PAYEE, "amount", MAX),
                fields(tokenCall(callData("approve", MAX, PAYEE))).get("erc20"));
        assertEquals(
                Map.of("method", "transferFrom", "from", TOKEN, "to", PAYEE, "amount", TEN),
                fields(tokenCall(callData("transferFrom", TEN, TOKEN, PAYEE))).get("erc20"));
        assertFalse(fields(tokenCall(callData("mint", TEN, PAYEE))).containsKey("erc20"));
    }

    @Test
    void transaction_tokenCallThatIsNotExact_isNotTakenForAnotherCall() {
        for (String data : List.of(
                callData("transfer", TEN, PAYEE),
                callData("approve", TEN, PAYEE),
                callData("transferFrom", TEN, TOKEN, PAYEE))) {
            refused(tokenCall(data + "00"), "bytes instead of");
            refused(tokenCall(data.substring(0, data.length() - 2)), "bytes instead of");
            refused(tokenCall(data.substring(0, 10)), "bytes instead of");
            refused(tokenCall(data.substring(0, 10) + "8" + data.substring(11)), "not padded with zeros");
            refused(tokenCall(data.replace("00" + PAYEE.substring(2), "01" + PAYEE.substring(2))), "not padded");
        }
    }

    @Test
    void transaction_contractCreation_hasNoRecipientAndNoTokenCall() {
        Map<String, Object> fields =
                fields(TransactionEncoder.encode(Samples.transaction("", TEN, callData("transfer", TEN, PAYEE))));

        assertFalse(fields.containsKey("to"));
        assertFalse(fields.containsKey("erc20"));
        assertEquals(TEN, fields.get("value"));
    }

    /** Most are changes to c6010203800480: nonce 1, price 2, gas 3, no recipient, value 4 and no data. */
    @ParameterizedTest
    @CsvSource({
        "'', is missing",
        "8101, is not a list",
        "c601020380048000, more bytes follow",
        "c7010203800480, cut short",
        "f9, cut short",
        "ffffffffffffffffff, cut short",
        "c6010203800481, the data is cut short",
        "c50102038004, the data is missing",
        "f806010203800480, shortest form",
        "c781010203800480, the nonce is not in RLP's shortest form",
        "c80102038004b801ff, the data is not in RLP's shortest form",
        "c6000203800480, the nonce has a leading zero",
        "c8010203808200ff80, the value has a leading zero",
        "cf890100000000000000000203800480, the nonce has more than 64 bits",
        "cf010289010000000000000000800480, the gas limit has more than 64 bits",
        "c6010203c00480, the recipient is a list",
        "c6010203050480, the recipient has 1 bytes instead of 20",
        "c701020380048001, the first zero after the chain id is missing",
        "c9010203800480808080, the chain id is 0",
        "c9010203800480010180, already signed",
        "c9010203800480018001, already signed",
        "ca01020380048001808080, too many fields",
        "00c6010203800480, names type 0",
        "03c6010203800480, names type 3",
        "04c6010203800480, names type 4",
        "01c880010203800480c0, the chain id is 0",
        "01c80101020380048080, the access list is not a list",
        "01cb01010203800480c3c201c0, an address in the access list has 1 bytes",
        "01df01010203800480d7d694ADDRESS80, set of storage keys is not a list",
        "01e001010203800480d8d794ADDRESSc101, a storage key has 1 bytes",
        "01e001010203800480d8d794ADDRESSc0c0, more than two parts"
    })
    void transaction_malformed_isRefusedWithItsCause(String hex, String cause) {
        refused(Numeric.hexStringToByteArray(hex.replace("ADDRESS", "11".repeat(20))), cause);
    }

    @Test
    void transaction_paddedLengthOrOversizedValueOrSignature_isRefused() {
        String content = "0102038004b838" + "ff".repeat(56);
        RawTransaction typed = Samples.transaction(PAYEE, TEN, "");
        RawTransaction legacy = RawTransaction.createEtherTransaction(ONE, ONE, ONE, PAYEE, ONE);

        assertEquals(ONE, fields(Numeric.hexStringToByteArray("f83f" + content)).get("nonce"));
        refused(Numeric.hexStringToByteArray("f9003f" + content), "shortest form");
        refused(TransactionEncoder.encode(Samples.transaction(PAYEE, MAX.add(ONE), "")), "more than 256 bits");
        refused(TransactionEncoder.signMessage(typed, Credentials.create("01")), "already signed");
        refused(TransactionEncoder.signMessage(legacy, 1L, Credentials.create("01")), "already signed");
        refused(tokenCall("00".repeat(256 << 10)), "limit of 256 KiB");
    }

    @Test
    void transaction_everyPrefixOfOne_isRefused() {
        byte[] whole = tokenCall(callData("transfer", TEN, PAYEE));
        for (int length = 0; length < whole.length; length++) {
            byte[] part = Arrays.copyOf(whole, length);
            assertThrows(SigningException.class, () -> EthereumInput.transaction(part));
        }
    }

    private BigInteger number(int maxBits) {
        return new BigInteger(random.nextInt(maxBits + 1), random);
    }

    private String hex(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return Numeric.toHexString(bytes);
    }

    private static Map<String, Object> fields(byte[] encoded) {
        return EthereumInput.transaction(encoded).fields();
    }

    private static void refused(byte[] encoded, String cause) {
        Expect.error(ErrorCode.BAD_INPUT, () -> EthereumInput.transaction(encoded), cause);
    }
}
