package dev.halfkey.ethereum;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.web3j.abi.FunctionEncoder;
import org.web3j.abi.datatypes.Address;
import org.web3j.abi.datatypes.Function;
import org.web3j.abi.datatypes.Type;
import org.web3j.abi.datatypes.generated.Uint256;
import org.web3j.crypto.RawTransaction;
import org.web3j.crypto.TransactionEncoder;

/** Ethereum inputs, of which web3j encodes the transactions. */
public final class Samples {
    public static final String TOKEN = "0x" + "a0".repeat(20);
    public static final String PAYEE = "0x00" + "b1".repeat(19);
    public static final BigInteger MAX = BigInteger.TWO.pow(256).subtract(BigInteger.ONE);

    /** The values of EIP-712's example. */
    public static final String MAIL = typedData(
            "Mail",
            declare("Mail", "Person from", "Person to", "string contents") + ","
                    + declare("Person", "string name", "address wallet"),
            """
            {"from": {"name": "Cow", "wallet": "0xCD2a3d9F938E13CD947Ec05AbC7FE734Df8DD826"},
             "to": {"name": "Bob", "wallet": "0xbBbBBBBbbBBBbbbBbbBbbbbBBbBbbbbBbBbbBBbB"},
             "contents": "Hello, Bob!"}""");

    private Samples() {}

    /** Returns an EIP-1559 transaction on chain 1, with nonce 7 and a maximum fee of 0.0018 ether. */
    public static RawTransaction transaction(String to, BigInteger value, String data) {
        return RawTransaction.createTransaction(
                1,
                BigInteger.valueOf(7),
                BigInteger.valueOf(60_000),
                to,
                value,
                data,
                BigInteger.valueOf(2_000_000_000L),
                BigInteger.valueOf(30_000_000_000L));
    }

    /** Returns an unsigned call of the token's contract. */
    public static byte[] tokenCall(String data) {
        return TransactionEncoder.encode(transaction(TOKEN, BigInteger.ZERO, data));
    }

    /** Returns the data of a call whose arguments are addresses and then an amount. */
    @SuppressWarnings("rawtypes")
    public static String callData(String method, BigInteger amount, String... addresses) {
        List<Type> arguments = new ArrayList<>();
        for (String address : addresses) {
            arguments.add(new Address(address));
        }
        arguments.add(new Uint256(amount));
        return FunctionEncoder.encode(new Function(method, arguments, List.of()));
    }

    /** Returns typed data in the domain of EIP-712's example. */
    public static String typedData(String primaryType, String declarations, String message) {
        String domain = declare(
                "EIP712Domain", "string name", "string version", "uint256 chainId", "address verifyingContract");
        String template = """
                {"types": {%s, %s}, "primaryType": "%s", "message": %s,
                 "domain": {"name": "Ether Mail", "version": "1", "chainId": 1,
                            "verifyingContract": "0xCcCCccccCCCCcCCCCCCcCcCccCcCCCcCcccccccC"}}""";
        return template.formatted(domain, declarations, primaryType, message);
    }

    /** Returns typed data whose message has the one member {@code x}. */
    public static String oneMember(String type, String value) {
        return typedData("One", declare("One", type + " x"), "{\"x\": " + value + "}");
    }

    /** Declares a struct, whose members are each a type, a space and a name. */
    public static String declare(String struct, String... members) {
        List<String> entries = Arrays.stream(members)
                .map(member -> member.split(" ", 2))
                .map(parts -> "{\"name\": \"%s\", \"type\": \"%s\"}".formatted(parts[1], parts[0]))
                .toList();
        return "\"" + struct + "\": " + entries;
    }
}
