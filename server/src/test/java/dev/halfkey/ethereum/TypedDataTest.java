package dev.halfkey.ethereum;

import static dev.halfkey.ethereum.Samples.MAIL;
import static dev.halfkey.ethereum.Samples.MAX;
import static dev.halfkey.ethereum.Samples.PAYEE;
import static dev.halfkey.ethereum.Samples.declare;
import static dev.halfkey.ethereum.Samples.oneMember;
import static dev.halfkey.ethereum.Samples.typedData;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.web3j.crypto.Hash.sha3;

import dev.halfkey.ErrorCode;
import dev.halfkey.EthereumInput;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.web3j.crypto.StructuredDataEncoder;
import org.web3j.utils.Numeric;

class TypedDataTest {
    @Test
    void typedData_exampleOfTheStandard_hasItsPublishedDigest() throws IOException {
        EthereumInput mail = EthereumInput.typedData(MAIL);

        assertEquals(
                "0xbe609aee343fb3c4b28e1df9e632fca64fcfaede20f02e86244efddf30957bd2",
                Numeric.toHexString(sha3(mail.encoded())));
        assertAgreesWithWeb3j(MAIL);
        assertEquals("typed_data", mail.fields().get("kind"));
        assertEquals("Mail", mail.fields().get("primary_type"));
        assertEquals(BigInteger.ONE, mail.fields().get("chain_id"));
        assertEquals(
                Map.of(
                        "from", Map.of("name", "Cow", "wallet", "0xcd2a3d9f938e13cd947ec05abc7fe734df8dd826"),
                        "to", Map.of("name", "Bob", "wallet", "0x" + "bb".repeat(20)),
                        "contents", "Hello, Bob!"),
                mail.fields().get("message"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bool       | true
            bool       | false
            uint8      | 255
            uint64     | "18446744073709551615"
            uint256    | "0xff00"
            int8       | -128
            int8       | 127
            int256     | "-1"
            bytes1     | "0x80"
            bytes3     | "0x00AB00"
            bytes      | "0x"
            bytes      | "0x0001"
            string     | ""
            string     | "Grüße 😀"
            uint16[]   | [1, 2, 3]
            uint16[2]  | [1, 2]
            string[]   | ["a", "b"]
            """)
    void typedData_everyKindOfMember_hashesAsInWeb3j(String type, String value) throws IOException {
        assertAgreesWithWeb3j(oneMember(type, value));
    }

    @Test
    void typedData_arraysOfStructs_hashAsInWeb3j() throws IOException {
        assertAgreesWithWeb3j(typedData(
                "Order",
                String.join(
                        ",",
                        declare("Order", "Zone zone", "Item[] items"),
                        declare("Zone", "Asset asset"),
                        declare("Item", "Asset asset", "uint256 amount"),
                        declare("Asset", "address token"),
                        declare("Unused", "bool flag")),
                """
                {"items": [{"amount": 1, "asset": ASSET}, {"asset": ASSET, "amount": "2"}], "zone": {"asset": ASSET}}
                """.replace("ASSET", "{\"token\": \"" + PAYEE + "\"}")));
    }

    @Test
    void typedData_everySpellingOfANumber_isExactAndSignsTheSame() {
        for (String spelling : List.of(MAX.toString(), '"' + MAX.toString() + '"', "\"0x" + "fF".repeat(32) + '"')) {
            EthereumInput input = EthereumInput.typedData(oneMember("uint256", spelling));

            assertEquals(Map.of("x", MAX), input.fields().get("message"));
            assertArrayEquals(
                    EthereumInput.typedData(oneMember("uint256", MAX.toString()))
                            .encoded(),
                    input.encoded());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            uint8      | 256                | outside the range of uint8
            uint8      | -1                 | outside the range of uint8
            int8       | 128                | outside the range of int8
            int8       | -129               | outside the range of int8
            uint256    | 1.0                | not a whole number
            uint256    | 1e18               | not a whole number
            uint256    | ""                 | not a whole number
            uint256    | "0x"               | not a whole number
            uint256    | "+1"               | not a whole number
            uint256    | "١"                | not a whole number
            uint256    | true               | not a whole number
            uint256    | null               | message has no value for x
            bool       | "false"            | neither true nor false
            bool       | 1                  | neither true nor false
            address    | "0x1234"           | 2 bytes instead of 20
            bytes2     | "0x12"             | 1 bytes instead of 2
            bytes2     | "0x123456"         | 3 bytes instead of 2
            bytes      | "0x123"            | pairs of hexadecimal
            bytes      | "text"             | pairs of hexadecimal
            string     | 5                  | message.x is not a string
            string     | "\\ud800"          | not valid Unicode
            bool[]     | true               | not an array
            bool[]     | [null]             | message.x[0] is neither
            bool[2]    | [true]             | 1 elements instead of 2
            bool[1][2] | [[true, true]]     | 1 elements instead of 2
            bool[0]    | []                 | not valid as a type
            bool[01]   | [true]             | not valid as a type
            uint       | 1                  | unknown type uint
            uint7      | 1                  | unknown type uint7
            bytes33    | "0x"               | unknown type bytes33
            Missing[]  | []                 | unknown type Missing
            One        | []                 | message.x is not an object
            One        | {}                 | message.x has no value for x
            bool       | true, "y": 1       | member "y", which would not be signed
            bool       | true, "x": false   | Duplicate field
            bool       | true, "\\u0078": 1 | Duplicate field
            """)
    void typedData_memberThatDoesNotFitItsType_isRefused(String type, String value, String cause) {
        refused(oneMember(type, value), cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"address", "uint256", "uint", "bytes32", "A(bool b)B", "A[]", "", "Ä"})
    void typedData_structNameThatCouldBeMisread_isRefused(String name) {
        refused(typedData(name, declare(name, "bool x"), "{\"x\": true}"), "not valid as a name for a struct");
    }

    @Test
    void typedData_faultyDeclarations_areRefused() {
        refused(typedData("A", declare("A", "bool a,bool b"), "{\"a,bool b\": true}"), "as a name for a member");
        refused(typedData("A", declare("A", "bool a", "bool a"), "{\"a\": true}"), "declares a twice");
        refused(typedData("B", declare("A"), "{}"), "primaryType does not name");
        refused(typedData("EIP712Domain", declare("A"), "{}"), "primaryType does not name");
        refused(MAIL.replace("EIP712Domain", "Domain"), "does not declare EIP712Domain");
        refused(MAIL.replace("\"uint256\"", "\"string\"").replace(": 1,", ": \"1\","), "chainId is not");
        refused(MAIL.replace("\"uint256\"", "\"int8\"").replace(": 1,", ": -1,"), "chainId is not");
    }

    @Test
    void typedData_anythingThatWouldNotBeSigned_isRefused() {
        refused(
                MAIL.replace("{\"name\": \"chainId\", \"type\": \"uint256\"},", ""),
                "domain has the member \"chainId\"");
        refused(MAIL.replace("\"primaryType\"", "\"note\": 1, \"primaryType\""), "member \"note\"");
        refused(MAIL + " {}", "more text follows");
        refused(MAIL.substring(1), "cannot be decoded");
        refused("", "cannot be decoded");
    }

    @Test
    void typedData_domainWithoutAChain_hasNoChainId() {
        assertFalse(EthereumInput.typedData(MAIL.replace("chainId", "edition"))
                .fields()
                .containsKey("chain_id"));
    }

    @Test
    void typedData_pastALimit_isRefused() {
        String manyTypes =
                IntStream.range(0, 64).mapToObj(i -> declare("T" + i)).collect(Collectors.joining(","));

        assertEquals(66, EthereumInput.typedData(nested(14)).encoded().length);
        refused(nested(15), "more than 32 deep");
        refused("[".repeat(200_000), "more than 32 deep");
        refused(oneMember("uint256", "1".repeat(101)), "overlong");
        refused(typedData("T0", manyTypes, "{}"), "more than 64 types");
        refused(oneMember("string", '"' + "é".repeat(128 << 10) + '"'), "limit of 256 KiB");
    }

    private static String nested(int levels) {
        return oneMember("One[]", "[{\"x\": ".repeat(levels) + "[]" + "}]".repeat(levels));
    }

    private static void assertAgreesWithWeb3j(String json) throws IOException {
        assertArrayEquals(
                new StructuredDataEncoder(json).getStructuredData(),
                EthereumInput.typedData(json).encoded());
    }

    private static void refused(String json, String cause) {
        Expect.error(ErrorCode.BAD_INPUT, () -> EthereumInput.typedData(json), cause);
    }
}
