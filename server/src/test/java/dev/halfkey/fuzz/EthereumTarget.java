package dev.halfkey.fuzz;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TEN;
import static java.math.BigInteger.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.EthereumInput;
import dev.halfkey.Hash;
import dev.halfkey.ethereum.Samples;
import dev.halfkey.internal.algorithm.EcdsaAlgorithm;
import dev.halfkey.internal.ethereum.EthereumInputs;
import dev.halfkey.shaded.protobuf.ByteString;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.web3j.crypto.AccessListObject;
import org.web3j.crypto.RawTransaction;
import org.web3j.crypto.Sign;
import org.web3j.crypto.TransactionEncoder;
import org.web3j.rlp.RlpEncoder;
import org.web3j.rlp.RlpList;
import org.web3j.rlp.RlpString;
import org.web3j.rlp.RlpType;
import org.web3j.utils.Numeric;

/** Edited Ethereum inputs. Whatever is decoded must show what is signed, on one screen. */
final class EthereumTarget {
    private static final Pattern SCREEN = Pattern.compile("Ethereum [ -~]*(\n  [ -~]{0,74}){1,21}(\nINCOMPLETE.*)?");

    private static final RawTransaction LEGACY =
            RawTransaction.createEtherTransaction(ONE, TEN, TEN, Samples.PAYEE, TEN);
    private static final List<AccessListObject> ACCESS =
            List.of(new AccessListObject(Samples.TOKEN, List.of("0x" + "01".repeat(32))));
    private static final List<byte[]> TRANSACTIONS = List.of(
            Samples.tokenCall(Samples.callData("transfer", Samples.MAX, Samples.PAYEE)),
            TransactionEncoder.encode(LEGACY),
            TransactionEncoder.encode(LEGACY, 1L),
            TransactionEncoder.encode(RawTransaction.createTransaction(1, ONE, TEN, TEN, "", TEN, "0x6000", ACCESS)));
    private static final List<String> TYPED_DATA = List.of(
            Samples.MAIL,
            Samples.oneMember("int16[2][]", "[[-1, \"0x10\"]]"),
            Samples.oneMember("One[]", "[{\"x\": []}]"),
            Samples.oneMember("bytes2[]", "[\"0x0102\"]"));

    private EthereumTarget() {}

    /** The fields of a transaction must encode to the same bytes again, so no two encodings show the same fields. */
    static void transaction(Input input) throws Exception {
        boolean intact = input.isEmpty();
        ByteString edited = input.edit(ByteString.copyFrom(input.pick(TRANSACTIONS)));
        if (Fixtures.accepted(() -> EthereumInput.transaction(edited.toByteArray())) || intact) {
            EthereumInput decoded = EthereumInput.transaction(edited.toByteArray());
            assertEquals(edited, encode(decoded.fields()));
            assertOneScreen(decoded);
        }
    }

    /** The content that is found behind a prefix must have the digest of the whole. */
    static void message(Input input) {
        boolean intact = input.isEmpty();
        ByteString edited = input.edit(ByteString.copyFromUtf8("\031Ethereum Signed Message:\n1010 wei\nnow"));
        Optional<EthereumInput> decoded = EthereumInputs.of(
                        Curve.SECP256K1,
                        EcdsaAlgorithm.INSTANCE.prepareMessage(Curve.SECP256K1, Hash.KECCAK256, edited))
                .filter(found -> found.fields().get("kind").equals("message"));
        if (decoded.isPresent() || intact) {
            assertEquals(
                    Numeric.toHexString(org.web3j.crypto.Hash.sha3(edited.toByteArray())),
                    Numeric.toHexString(Sign.getEthereumMessageHash(
                            bytes(decoded.orElseThrow().fields().get("data")))));
            assertOneScreen(decoded.orElseThrow());
        }
    }

    /** An edit that changes the fields must change what is signed. */
    static void typedData(Input input) throws Exception {
        String genuine = input.pick(TYPED_DATA);
        String edited = input.edit(ByteString.copyFromUtf8(genuine)).toStringUtf8();
        EthereumInput before = EthereumInput.typedData(genuine);
        if (Fixtures.accepted(() -> EthereumInput.typedData(edited))) {
            EthereumInput after = EthereumInput.typedData(edited);
            if (ByteString.copyFrom(after.encoded()).equals(ByteString.copyFrom(before.encoded()))) {
                assertEquals(before.fields(), after.fields());
            }
            assertOneScreen(after);
        }
    }

    private static void assertOneScreen(EthereumInput input) {
        assertTrue(SCREEN.matcher(input.describe()).matches(), input.describe());
    }

    private static ByteString encode(Map<String, Object> fields) {
        byte type = ((BigInteger) fields.get("type")).byteValueExact();
        List<Object> items = new ArrayList<>();
        for (String name : List.of("nonce", "max_priority_fee_per_gas", "max_fee_per_gas", "gas")) {
            Optional.ofNullable(fields.get(name)).ifPresent(items::add);
        }
        items.addAll(List.of(fields.getOrDefault("to", "0x"), fields.get("value"), fields.get("data")));
        if (type != 0) {
            items.add(0, fields.get("chain_id"));
            items.add(fields.get("access_list"));
        } else if (fields.containsKey("chain_id")) {
            items.addAll(List.of(fields.get("chain_id"), ZERO, ZERO));
        }
        ByteString list = ByteString.copyFrom(RlpEncoder.encode(rlp(items)));
        return type == 0 ? list : ByteString.copyFrom(new byte[] {type}).concat(list);
    }

    private static RlpType rlp(Object value) {
        if (value instanceof Map<?, ?> entry) {
            return rlp(List.copyOf(entry.values()));
        }
        if (value instanceof List<?> list) {
            return new RlpList(list.stream().map(EthereumTarget::rlp).toList());
        }
        return value instanceof BigInteger number ? RlpString.create(number) : RlpString.create(bytes(value));
    }

    private static byte[] bytes(Object hex) {
        return Numeric.hexStringToByteArray((String) hex);
    }
}
