package dev.halfkey.internal.ethereum;

import static dev.halfkey.internal.ethereum.RlpReader.malformed;
import static dev.halfkey.internal.ethereum.Values.ADDRESS_BYTES;
import static dev.halfkey.internal.ethereum.Values.WORD_BYTES;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Decodes an unsigned transaction from the very bytes that are hashed. */
public final class Transactions {
    static final String KIND = "transaction";

    private static final int LEGACY = 0;
    private static final int EIP_2930 = 1;
    private static final int EIP_1559 = 2;

    private Transactions() {}

    /** Decodes a transaction, or says why it cannot. */
    public static Decoded decode(byte[] encoded) {
        Values.checkSize(KIND, encoded.length);
        int type = type(encoded);
        RlpReader whole = new RlpReader(encoded, type == LEGACY ? 0 : 1, encoded.length);
        RlpReader items = whole.list("its list of fields");
        if (whole.hasMore()) {
            throw malformed("more bytes follow its end");
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("kind", KIND);
        fields.put("type", BigInteger.valueOf(type));
        if (type != LEGACY) {
            fields.put("chain_id", chainId(items));
        }
        fields.put("nonce", items.number("the nonce", Long.BYTES));
        readFees(type, items, fields);
        readCall(items, fields);
        fields.put("access_list", type == LEGACY ? List.of() : accessList(items.list("the access list")));
        if (type == LEGACY && items.hasMore()) {
            // EIP-155: the chain id and two empty strings stand where v, r and s will.
            fields.put("chain_id", chainId(items));
            if (items.string("the first zero after the chain id").length > 0
                    || items.string("the second zero after the chain id").length > 0) {
                throw malformed("it is already signed");
            }
        }
        if (items.hasMore()) {
            throw malformed("it has too many fields, or is already signed");
        }
        return Decoded.of(encoded, fields);
    }

    /** EIP-2718: a first byte below 0x80 is a type, and a legacy transaction has none. */
    private static int type(byte[] encoded) {
        if (encoded.length == 0 || encoded[0] < 0) {
            return LEGACY;
        }
        if (encoded[0] != EIP_2930 && encoded[0] != EIP_1559) {
            throw malformed("its first byte names type " + encoded[0]);
        }
        return encoded[0];
    }

    private static BigInteger chainId(RlpReader items) {
        BigInteger id = items.number("the chain id", WORD_BYTES);
        if (id.signum() == 0) {
            // Libraries disagree on whether this means no chain or every chain.
            throw malformed("the chain id is 0");
        }
        return id;
    }

    private static void readFees(int type, RlpReader items, Map<String, Object> fields) {
        if (type == EIP_1559) {
            fields.put("max_priority_fee_per_gas", items.number("the priority fee", WORD_BYTES));
        }
        BigInteger price = items.number("the gas price", WORD_BYTES);
        BigInteger gas = items.number("the gas limit", Long.BYTES);
        fields.put("max_fee_per_gas", price);
        fields.put("gas", gas);
        fields.put("max_fee", gas.multiply(price));
    }

    private static void readCall(RlpReader items, Map<String, Object> fields) {
        byte[] to = items.string("the recipient");
        fields.put("value", items.number("the value", WORD_BYTES));
        byte[] data = items.string("the data");
        fields.put("data", Values.hex(data));
        // Without a recipient the data is the code of a new contract, and not a call.
        if (to.length > 0) {
            fields.put("to", hex("the recipient", to, ADDRESS_BYTES));
            TokenCalls.decode(data).ifPresent(call -> fields.put("erc20", call));
        }
    }

    private static List<Object> accessList(RlpReader entries) {
        List<Object> list = new ArrayList<>();
        while (entries.hasMore()) {
            RlpReader items = entries.list("an entry of the access list");
            Map<String, Object> entry = new LinkedHashMap<>();
            entry.put("address", hex(items, "an address in the access list", ADDRESS_BYTES));
            List<String> keys = new ArrayList<>();
            RlpReader encodedKeys = items.list("an entry's set of storage keys");
            while (encodedKeys.hasMore()) {
                keys.add(hex(encodedKeys, "a storage key", WORD_BYTES));
            }
            entry.put("storage_keys", List.copyOf(keys));
            if (items.hasMore()) {
                throw malformed("an entry of the access list has more than two parts");
            }
            list.add(Collections.unmodifiableMap(entry));
        }
        return List.copyOf(list);
    }

    private static String hex(RlpReader items, String name, int length) {
        return hex(name, items.string(name), length);
    }

    private static String hex(String name, byte[] bytes, int length) {
        if (bytes.length != length) {
            throw malformed(name + " has " + bytes.length + " bytes instead of " + length);
        }
        return Values.hex(bytes);
    }
}
