package dev.halfkey.server.internal.policy;

import dev.cel.common.CelFunctionDecl;
import dev.cel.common.CelOverloadDecl;
import dev.cel.common.types.CelType;
import dev.cel.common.types.SimpleType;
import dev.cel.runtime.CelFunctionBinding;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** Teaches CEL to make amounts, and to compare, add, subtract and multiply them with each other and with integers. */
final class AmountFunctions {
    /** Room for the product of two of Ethereum's numbers. Without a bound, repeated squaring would fill the heap. */
    private static final int MAX_BITS = 1024;

    final List<CelFunctionDecl> declarations = new ArrayList<>();
    final List<CelFunctionBinding> bindings = new ArrayList<>();

    AmountFunctions() {
        declare("amount", "amount_string", Amount.TYPE, SimpleType.STRING);
        bindings.add(CelFunctionBinding.from("amount_string", String.class, text -> new Amount(Amount.parse(text))));
        operator("_<_", SimpleType.BOOL, (a, b) -> a.compareTo(b) < 0);
        operator("_<=_", SimpleType.BOOL, (a, b) -> a.compareTo(b) <= 0);
        operator("_>_", SimpleType.BOOL, (a, b) -> a.compareTo(b) > 0);
        operator("_>=_", SimpleType.BOOL, (a, b) -> a.compareTo(b) >= 0);
        operator("_+_", Amount.TYPE, (a, b) -> bounded(a.add(b)));
        operator("_-_", Amount.TYPE, (a, b) -> bounded(a.subtract(b)));
        operator("_*_", Amount.TYPE, (a, b) -> bounded(a.multiply(b)));
        // CEL's own equality serves for two amounts.
        mixed("_==_", SimpleType.BOOL, BigInteger::equals);
        mixed("_!=_", SimpleType.BOOL, (a, b) -> !a.equals(b));
    }

    private void operator(String name, CelType result, BiFunction<BigInteger, BigInteger, Object> function) {
        overload(name, result, Amount.TYPE, Amount.TYPE, function);
        mixed(name, result, function);
    }

    private void mixed(String name, CelType result, BiFunction<BigInteger, BigInteger, Object> function) {
        overload(name, result, Amount.TYPE, SimpleType.INT, function);
        overload(name, result, SimpleType.INT, Amount.TYPE, function);
    }

    @SuppressWarnings("Immutable") // The functions above have no state.
    private void overload(
            String name,
            CelType result,
            CelType left,
            CelType right,
            BiFunction<BigInteger, BigInteger, Object> function) {
        String id = left.name() + name + right.name();
        declare(name, id, result, left, right);
        bindings.add(CelFunctionBinding.from(
                id, Object.class, Object.class, (a, b) -> function.apply(Amount.numberOf(a), Amount.numberOf(b))));
    }

    private void declare(String name, String id, CelType result, CelType... parameters) {
        declarations.add(CelFunctionDecl.newFunctionDeclaration(
                name, CelOverloadDecl.newGlobalOverload(id, result, parameters)));
    }

    private static Amount bounded(BigInteger number) {
        if (number.bitLength() > MAX_BITS) {
            throw new ArithmeticException("an amount has more than " + MAX_BITS + " bits");
        }
        return new Amount(number);
    }
}
