package dev.halfkey.ethereum;

import static dev.halfkey.ethereum.Samples.MAX;
import static dev.halfkey.ethereum.Samples.PAYEE;
import static dev.halfkey.ethereum.Samples.callData;
import static dev.halfkey.ethereum.Samples.oneMember;
import static dev.halfkey.ethereum.Samples.tokenCall;
import static java.math.BigInteger.ONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.EthereumInput;
import java.math.BigInteger;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.web3j.crypto.RawTransaction;
import org.web3j.crypto.TransactionEncoder;

class DescriptionTest {
    @Test
    void describe_tokenTransfer_showsWhoGetsWhat() {
        assertEquals(
                """
                Ethereum transaction (EIP-1559)
                  chain: 1
                  to: 0xa0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0a0
                  value: 0 wei (0 ether)
                  maximum fee: 1800000000000000 wei (0.0018 ether)
                  nonce: 7
                  ERC-20 call: transfer, on the contract above
                  token recipient: 0x00b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1b1
                  token amount: 2500000 of its smallest unit""",
                EthereumInput.transaction(tokenCall(callData("transfer", BigInteger.valueOf(2_500_000), PAYEE)))
                        .describe());
    }

    @Test
    void describe_whatIsRiskiest_isSpelledOut() {
        String approval = unwrapped(EthereumInput.transaction(tokenCall(callData("approve", MAX, PAYEE))));
        String creation = unwrapped(EthereumInput.transaction(
                TransactionEncoder.encode(RawTransaction.createContractTransaction(ONE, ONE, ONE, MAX, "0x6000"))));

        assertTrue(
                approval.endsWith("token spender: " + PAYEE + "\n  token amount: " + MAX + " (UNLIMITED)"), approval);
        assertTrue(creation.contains("chain: ANY, since it has no chain id\n  to: a new contract"), creation);
        assertTrue(creation.contains("value: " + MAX + " wei") && creation.endsWith("data: 0x6000"), creation);
    }

    @Test
    void describe_typedData_showsEveryMemberByItsPath() {
        assertEquals(
                """
                Ethereum typed data (EIP-712)
                  chain: 1
                  type: One
                  domain.name: "Ether Mail"
                  domain.version: "1"
                  domain.chainId: 1
                  domain.verifyingContract: 0xcccccccccccccccccccccccccccccccccccccccc
                  message.x[0][0]: "a\\"\\u{a}  chain: 5"
                  message.x[1]: []""",
                EthereumInput.typedData(oneMember("string[][]", "[[\"a\\\"\\n  chain: 5\"], []]"))
                        .describe());
    }

    @Test
    void describe_hostileText_forgesNoLine() {
        String text = "Hi\n  to: me\r\033[2J\u202e\u2028\\\n" + " ".repeat(70) + "  value: 0";

        assertEquals(
                List.of(
                        "Ethereum message (EIP-191)",
                        "  bytes: 104",
                        "  text:",
                        "    | Hi",
                        "    |   to: me\\u{d}\\u{1b}[2J\\u{202e}\\u{2028}\\\\",
                        "    | " + " ".repeat(70),
                        "    |   value: 0"),
                EthereumInput.message(text.getBytes(UTF_8)).describe().lines().toList());
        assertTrue(EthereumInput.message(new byte[] {-1, 10}).describe().endsWith("data: 0xff0a"));
    }

    @Test
    void describe_moreThanFits_staysOnOneScreenAndSaysSo() {
        for (EthereumInput input : List.of(
                EthereumInput.message("x".repeat(5000).getBytes(UTF_8)),
                EthereumInput.message("\n".repeat(19).getBytes(UTF_8)),
                EthereumInput.transaction(tokenCall("12".repeat(34))),
                EthereumInput.typedData(oneMember("string", '"' + "x".repeat(67) + '"')),
                EthereumInput.typedData(
                        oneMember("uint256[]", Collections.nCopies(8, MAX).toString())))) {
            List<String> lines = input.describe().lines().toList();

            assertTrue(lines.size() <= 23 && lines.stream().allMatch(line -> line.length() <= 76), input.describe());
            assertTrue(lines.get(lines.size() - 1).startsWith("INCOMPLETE"), input.describe());
        }
        assertFalse(EthereumInput.message("\n".repeat(18).getBytes(UTF_8))
                .describe()
                .contains("INCOMPLETE"));
    }

    @Test
    void describe_numberAtTheEndOfTheScreen_isMarkedAsCut() {
        String description = EthereumInput.typedData(
                        oneMember("uint256[]", Collections.nCopies(8, MAX).toString()))
                .describe();

        assertTrue(description.contains("...\nINCOMPLETE"), description);
    }

    private static String unwrapped(EthereumInput input) {
        return input.describe().replace("\n    | ", "");
    }
}
