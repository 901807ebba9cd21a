package dev.halfkey.server.internal.policy;

import dev.cel.common.types.OpaqueType;
import dev.cel.common.values.OpaqueValue;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.regex.Pattern;

/** A whole number in a condition. CEL's own have 64 bits, which hold less than 10 ether in wei. */
final class Amount extends OpaqueValue {
    static final OpaqueType TYPE = OpaqueType.create("halfkey.Amount");

    private static final Pattern DECIMAL = Pattern.compile("[0-9]{1,80}(\\.[0-9]{1,80})?([eE][0-9]{1,2})?");

    private final BigInteger number;

    Amount(BigInteger number) {
        this.number = number;
    }

    /** Reads a whole number of up to 256 bits, such as {@code 1500} or {@code 1.5e18}, without rounding. */
    static BigInteger parse(String text) {
        if (DECIMAL.matcher(text).matches()) {
            BigDecimal decimal = new BigDecimal(text).stripTrailingZeros();
            if (decimal.scale() <= 0 && decimal.toBigInteger().bitLength() <= 256) {
                return decimal.toBigInteger();
            }
        }
        throw new IllegalArgumentException("an amount is a whole number below 2^256, such as 1500 or 1.5e18");
    }

    /** Returns the number in an amount or in one of CEL's integers. */
    static BigInteger numberOf(Object value) {
        return value instanceof Amount amount ? amount.number : BigInteger.valueOf((Long) value);
    }

    @Override
    public Object value() {
        return this;
    }

    @Override
    public OpaqueType celType() {
        return TYPE;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Amount amount && number.equals(amount.number);
    }

    @Override
    public int hashCode() {
        return number.hashCode();
    }
}
