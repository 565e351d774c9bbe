package dev.calve.internal.sql;

import dev.calve.internal.config.Spelling;
import dev.calve.internal.sql.expression.Numbers;
import dev.calve.internal.sql.expression.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlBasicFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlOperandCountRanges;
import org.apache.calcite.sql.type.SqlOperandTypeChecker;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The functions that a query may call, as Calcite's validator needs them. */
final class Functions {
  private static final Map<String, Scalar> ALIASES =
      Map.of(
          "CHAR_LENGTH", Scalar.LENGTH,
          "CHARACTER_LENGTH", Scalar.LENGTH,
          "SUBSTR", Scalar.SUBSTRING,
          "||", Scalar.JOIN);

  /** The supported functions that are neither a {@link Scalar} nor a {@link Builtin}. */
  private static final List<String> OTHER_FUNCTIONS =
      List.of(
          "CAST",
          "TRY_CAST",
          "COALESCE",
          "NULLIF",
          "IF",
          "IFNULL",
          "GREATEST",
          "LEAST",
          "CARDINALITY",
          "ABS",
          "SIGN",
          "FLOOR",
          "CEIL",
          "ROUND",
          "MOD",
          "EXTRACT",
          "DATE_TRUNC",
          "TIMESTAMPADD",
          "TIMESTAMPDIFF",
          "YEAR",
          "QUARTER",
          "MONTH",
          "WEEK",
          "HOUR",
          "MINUTE",
          "SECOND",
          "COUNT",
          "APPROX_COUNT_DISTINCT",
          "SUM",
          "AVG",
          "MIN",
          "MAX",
          "TUMBLE",
          "TUMBLE_START",
          "TUMBLE_END",
          "HOP",
          "HOP_START",
          "HOP_END",
          "DESCRIPTOR");

  private static final Set<String> NONDETERMINISTIC =
      Set.of("NOW", "CURRENT_TIMESTAMP", "CURRENT_DATE", "RAND", "RANDOM", "UUID");

  private Functions() {}

  static SqlOperatorTable table(List<UserFunction> users) {
    List<SqlOperator> standard = SqlStdOperatorTable.instance().getOperatorList();
    Set<String> taken = standard.stream().map(SqlOperator::getName).collect(Collectors.toSet());
    List<SqlOperator> all =
        new ArrayList<>(
            List.of(
                extreme("GREATEST"),
                extreme("LEAST"),
                SqlLibraryOperators.TRY_CAST,
                SqlLibraryOperators.ILIKE,
                SqlLibraryOperators.NOT_ILIKE,
                SqlLibraryOperators.INFIX_CAST));
    all.add(
        SqlBasicFunction.create(
            "DATE_TRUNC",
            ReturnTypes.ARG1_NULLABLE,
            OperandTypes.family(SqlTypeFamily.CHARACTER, SqlTypeFamily.DATETIME)));
    Stream.of(Builtin.values()).map(Builtin::operator).forEach(all::add);
    scalarNames()
        .filter(name -> !taken.contains(name))
        .forEach(name -> all.add(declare(name, scalar(name).orElseThrow())));
    all.addAll(users);
    return SqlOperatorTables.chain(new Standard(), SqlOperatorTables.of(all));
  }

  static Optional<Scalar> scalar(String name) {
    return Optional.ofNullable(ALIASES.get(name))
        .or(() -> Stream.of(Scalar.values()).filter(each -> each.name().equals(name)).findFirst());
  }

  /** Refuses a function that is not known. */
  static void check(String written, SqlCall call, List<UserFunction> users) {
    // The parser marks a window in GROUP BY with a dollar sign.
    String name = written.toUpperCase(Locale.ROOT).replaceFirst("^\\$(?=TUMBLE|HOP|SESSION)", "");
    List<String> known =
        Stream.concat(callableNames(), users.stream().map(UserFunction::getName)).toList();
    if (NONDETERMINISTIC.contains(name)) {
      throw nondeterministic(name, call);
    } else if (name.equals("SESSION")) {
      throw new BadQuery(
          call, "SESSION is not supported in SQL. The transform WindowEvents has sessions.");
    } else if (!known.contains(name)) {
      throw new BadQuery(
          call,
          Alternatives.refusal(name)
              .orElse("There is no function " + name + "." + Spelling.suggest(name, known)));
    }
  }

  static BadQuery nondeterministic(String name, SqlNode node) {
    return new BadQuery(
        node, name + " is not supported: a record that is read again must give the same row.");
  }

  /** Whether Calve or Calcite gives this name, in upper case, a meaning. */
  static boolean isBuiltIn(String name) {
    return NONDETERMINISTIC.contains(name)
        || callableNames().anyMatch(name::equals)
        || table(List.of()).getOperatorList().stream()
            .anyMatch(each -> each.getName().equalsIgnoreCase(name));
  }

  private static Stream<String> callableNames() {
    return Stream.of(scalarNames(), Builtin.callableNames(), OTHER_FUNCTIONS.stream())
        .flatMap(names -> names);
  }

  private static Stream<String> scalarNames() {
    return Stream.concat(
        Stream.of(Scalar.values())
            .filter(each -> each != Scalar.JOIN && each != Scalar.ILIKE)
            .map(Scalar::name),
        ALIASES.keySet().stream());
  }

  private static SqlOperator declare(String name, Scalar function) {
    int min = function.minArguments();
    SqlOperandTypeChecker operands =
        function.maxArguments() == Integer.MAX_VALUE
            ? OperandTypes.variadic(SqlOperandCountRanges.from(min))
            : OperandTypes.family(
                IntStream.range(0, function.maxArguments())
                    .mapToObj(i -> family(function.parameter(i)))
                    .toList(),
                index -> index >= min);
    return SqlBasicFunction.create(
        name, call -> SqlTypes.toSql(function.result(), call.getTypeFactory()), operands);
  }

  /** Declares GREATEST or LEAST. Calcite's own do not accept a date together with a timestamp. */
  private static SqlOperator extreme(String name) {
    return SqlBasicFunction.create(
        name,
        call ->
            SqlTypes.toSql(
                call.collectOperandTypes().stream()
                    .filter(type -> !SqlTypeUtil.isNull(type))
                    .map(SqlTypes::toIceberg)
                    .reduce(SqlTypes::common)
                    .orElse(Types.StringType.get()),
                call.getTypeFactory()),
        OperandTypes.variadic(SqlOperandCountRanges.from(1)));
  }

  private static SqlTypeFamily family(Type parameter) {
    return Numbers.isWhole(parameter)
        ? SqlTypeFamily.INTEGER
        : Numbers.isNumber(parameter) ? SqlTypeFamily.NUMERIC : SqlTypeFamily.CHARACTER;
  }

  /**
   * Calcite's operators, without those like USER and CURRENT_DATE that would hide a column's name,
   * and those that Calve declares anew.
   */
  private static final class Standard implements SqlOperatorTable {
    @Override
    public void lookupOperatorOverloads(
        SqlIdentifier name,
        @Nullable SqlFunctionCategory category,
        SqlSyntax syntax,
        List<SqlOperator> found,
        SqlNameMatcher matcher) {
      SqlStdOperatorTable.instance()
          .lookupOperatorOverloads(name, category, syntax, found, matcher);
      found.removeIf(
          operator ->
              operator.getSyntax() == SqlSyntax.FUNCTION_ID
                  || operator.getSyntax() == SqlSyntax.FUNCTION_ID_CONSTANT
                  || Builtin.named(operator.getName()).isPresent());
    }

    @Override
    public List<SqlOperator> getOperatorList() {
      return SqlStdOperatorTable.instance().getOperatorList();
    }
  }
}
