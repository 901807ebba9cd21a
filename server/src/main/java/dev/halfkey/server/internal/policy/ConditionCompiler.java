package dev.halfkey.server.internal.policy;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelIssue;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelExpr.ExprKind.Kind;
import dev.cel.common.navigation.CelNavigableAst;
import dev.cel.common.navigation.CelNavigableExpr;
import dev.cel.common.types.CelType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.values.CelByteString;
import dev.cel.compiler.CelCompiler;
import dev.cel.compiler.CelCompilerBuilder;
import dev.cel.compiler.CelCompilerFactory;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelRuntimeFactory;
import dev.cel.runtime.CelStandardFunctions;
import dev.halfkey.shaded.protobuf.ByteString;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Compiles the CEL expressions of one policy file, and finds the mistakes that would make a rule silently miss. */
final class ConditionCompiler {
    /** A mistake in an expression, on a line of it that counts from 1. */
    static final class Mistake extends Exception {
        private static final long serialVersionUID = 1L;

        final int line;
        final String problem;

        Mistake(int line, String problem) {
            super(problem);
            this.line = Math.max(line, 1);
            this.problem = problem;
        }
    }

    private static final CelOptions OPTIONS = CelOptions.current()
            .maxExpressionCodePointSize(Policy.MAX_CHARACTERS)
            .enableHeterogeneousNumericComparisons(true)
            .build();
    private static final Pattern LONG_HEX = Pattern.compile("(0[xX])?[0-9a-fA-F]{40,}|0[xX][0-9a-fA-F]{8,}");
    private static final Map<String, List<String>> CHOICES = Map.of(
            Variable.ETH_KIND.toString(),
            EthereumFacts.KINDS,
            Variable.ERC20_METHOD.toString(),
            EthereumFacts.METHODS,
            Variable.MODE.toString(),
            Facts.MODES);

    private static final Set<String> HEX_WITH_PREFIX =
            Set.of(Variable.ETH_TO.toString(), Variable.ETH_DATA.toString(), Variable.ERC20_TO.toString());
    private static final Set<String> BARE_HEX =
            Set.of(Variable.SIGNED_VALUE.toString(), Variable.SCRIPT_ROOT.toString());

    private final Map<String, Pattern> patterns = new ConcurrentHashMap<>();
    private final CelCompiler compiler;
    private final CelRuntime runtime;

    ConditionCompiler() {
        AmountFunctions amounts = new AmountFunctions();
        CelCompilerBuilder builder = CelCompilerFactory.standardCelCompilerBuilder()
                .setOptions(OPTIONS)
                .setStandardMacros(CelStandardMacro.ALL, CelStandardMacro.EXISTS, CelStandardMacro.EXISTS_ONE)
                .addFunctionDeclarations(amounts.declarations);
        for (Variable variable : Variable.values()) {
            builder.addVar(variable.toString(), type(variable));
        }
        compiler = builder.build();
        // CEL's own function compiles its regular expression on every call.
        runtime = CelRuntimeFactory.plannerRuntimeBuilder()
                .setOptions(OPTIONS)
                .setStandardFunctions(CelStandardFunctions.newBuilder()
                        .excludeFunctions(CelStandardFunctions.StandardFunction.MATCHES)
                        .build())
                .addFunctionBindings(matches("matches"), matches("matches_string"))
                .addFunctionBindings(amounts.bindings)
                .build();
    }

    /** Returns bytes in the form that CEL takes. */
    static Object bytes(ByteString bytes) {
        return CelByteString.of(bytes.toByteArray());
    }

    Expression condition(String source) throws Mistake {
        return compile(source, Set.of(SimpleType.BOOL), "it must be true or false");
    }

    Expression amount(String source) throws Mistake {
        return compile(source, Set.of(Amount.TYPE, SimpleType.INT), "it must be an amount or an integer");
    }

    private Expression compile(String source, Set<CelType> results, String otherwise) throws Mistake {
        CelAbstractSyntaxTree ast;
        try {
            ast = compiler.compile(source).getAst();
        } catch (CelValidationException e) {
            CelIssue first = e.getErrors().get(0);
            throw new Mistake(
                    first.getSourceLocation().getLine(), first.getMessage().replace(" (in container '')", ""));
        }
        if (!results.contains(ast.getResultType())) {
            throw new Mistake(1, otherwise);
        }
        Set<Variable> reads = EnumSet.noneOf(Variable.class);
        Map<Long, Integer> searches = new HashMap<>();
        for (CelExpr expr : nodes(CelNavigableAst.fromAst(ast).getRoot())) {
            try {
                check(ast, expr, searches);
            } catch (IllegalArgumentException | PatternSyntaxException | CelEvaluationException e) {
                throw new Mistake(lineOf(ast, expr), rootMessage(e));
            }
            if (expr.getKind() == Kind.IDENT) {
                Variable.named(expr.ident().name()).ifPresent(reads::add);
            }
        }
        try {
            return new Expression(runtime.createProgram(ast), List.copyOf(reads), Map.copyOf(searches));
        } catch (CelEvaluationException e) {
            throw new Mistake(1, rootMessage(e));
        }
    }

    private void check(CelAbstractSyntaxTree ast, CelExpr expr, Map<Long, Integer> searches)
            throws CelEvaluationException {
        // Values of different types are unequal, and no error. Only the type checker can catch such a comparison.
        if (ast.getType(expr.id()).filter(SimpleType.DYN::equals).isPresent() || isMixedList(ast, expr)) {
            throw new IllegalArgumentException("every value must have one type, and so must the items of a list");
        }
        Optional<String> hex = literal(expr).filter(LONG_HEX::matches);
        if (hex.isPresent() && !hex.get().equals(hex.get().toLowerCase(Locale.ROOT))) {
            throw new IllegalArgumentException("addresses and hex are compared in lower case, so write "
                    + hex.get().toLowerCase(Locale.ROOT));
        }
        if (expr.getKind() != Kind.CALL || expr.call().args().isEmpty()) {
            return;
        }
        CelExpr.CelCall call = expr.call();
        CelExpr last = call.args().get(call.args().size() - 1);
        switch (call.function()) {
            case "contains" -> searches.put(last.id(), 0);
            case "matches" -> {
                String regex = literal(last)
                        .orElseThrow(() -> new IllegalArgumentException("the pattern of matches must be in quotes"));
                searches.put(last.id(), pattern(regex).programSize());
            }
            case "_==_", "_!=_", "@in" -> {
                checkChoice(call.args().get(0), last);
                checkChoice(last, call.args().get(0));
            }
            case "startsWith" -> call.target().ifPresent(target -> checkHexPrefix(target, last));
            default -> tryOut(ast, expr);
        }
    }

    /** Evaluates a call such as {@code amount("1e18")} or {@code time.getHours("UTC")}, whose text may be wrong. */
    private void tryOut(CelAbstractSyntaxTree ast, CelExpr expr) throws CelEvaluationException {
        String time = Variable.TIME.toString();
        if (expr.call().args().stream().allMatch(argument -> literal(argument).isPresent())
                && expr.call().target().map(target -> name(target).equals(time)).orElse(true)) {
            runtime.createProgram(CelAbstractSyntaxTree.newCheckedAst(
                            expr, ast.getSource(), ast.getReferenceMap(), ast.getTypeMap()))
                    .eval(Map.of(time, Instant.EPOCH));
        }
    }

    private static void checkChoice(CelExpr variable, CelExpr compared) {
        List<String> choices = CHOICES.get(name(variable));
        List<CelExpr> values = compared.getKind() == Kind.LIST ? compared.list().elements() : List.of(compared);
        if (choices != null
                && !values.stream().flatMap(value -> literal(value).stream()).allMatch(choices::contains)) {
            throw new IllegalArgumentException(name(variable) + " is one of " + String.join(", ", choices));
        }
        values.forEach(value -> checkHexPrefix(variable, value));
    }

    private static void checkHexPrefix(CelExpr variable, CelExpr compared) {
        String name = name(variable);
        String text = literal(compared).orElse("");
        if (HEX_WITH_PREFIX.contains(name) && !text.isEmpty() && !text.startsWith("0x")) {
            throw new IllegalArgumentException(name + " starts with 0x, so add that");
        }
        if (BARE_HEX.contains(name) && text.startsWith("0x")) {
            throw new IllegalArgumentException(name + " has no 0x, so leave that out");
        }
    }

    private static boolean isMixedList(CelAbstractSyntaxTree ast, CelExpr expr) {
        return expr.getKind() == Kind.LIST
                && expr.list().elements().stream()
                                .map(element -> ast.getType(element.id()))
                                .distinct()
                                .count()
                        > 1;
    }

    @SuppressWarnings("Immutable") // The patterns are only a cache, which is safe across threads.
    private CelFunctionBinding matches(String overload) {
        return CelFunctionBinding.from(
                overload,
                String.class,
                String.class,
                (text, regex) -> pattern(regex).matcher(text).find());
    }

    private Pattern pattern(String regex) {
        return patterns.computeIfAbsent(regex, Pattern::compile);
    }

    private static List<CelExpr> nodes(CelNavigableExpr root) {
        return root.allNodes().map(CelNavigableExpr::expr).toList();
    }

    private static String name(CelExpr expr) {
        return expr.getKind() == Kind.IDENT ? expr.ident().name() : "";
    }

    private static Optional<String> literal(CelExpr expr) {
        return expr.getKind() == Kind.CONSTANT && expr.constant().getKind() == CelConstant.Kind.STRING_VALUE
                ? Optional.of(expr.constant().stringValue())
                : Optional.empty();
    }

    private static int lineOf(CelAbstractSyntaxTree ast, CelExpr expr) {
        return Optional.ofNullable(ast.getSource().getPositionsMap().get(expr.id()))
                .flatMap(ast.getSource()::getOffsetLocation)
                .map(location -> location.getLine())
                .orElse(1);
    }

    private static String rootMessage(Throwable error) {
        return error.getCause() == null ? String.valueOf(error.getMessage()) : rootMessage(error.getCause());
    }

    private static CelType type(Variable variable) {
        return switch (variable.type()) {
            case STRING -> SimpleType.STRING;
            case BYTES -> SimpleType.BYTES;
            case INT -> SimpleType.INT;
            case TIMESTAMP -> SimpleType.TIMESTAMP;
            case AMOUNT -> Amount.TYPE;
            case STRING_MAP -> MapType.create(SimpleType.STRING, SimpleType.STRING);
            case AMOUNT_MAP -> MapType.create(SimpleType.STRING, Amount.TYPE);
        };
    }
}
