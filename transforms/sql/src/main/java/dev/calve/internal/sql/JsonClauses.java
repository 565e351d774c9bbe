package dev.calve.internal.sql;

import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlJsonExistsFunction;
import org.apache.calcite.sql.fun.SqlJsonQueryFunction;
import org.apache.calcite.sql.fun.SqlJsonValueFunction;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Turns the clauses of JSON_VALUE, JSON_QUERY and JSON_EXISTS into casts and guards. */
final class JsonClauses {
  private JsonClauses() {}

  /** Any other call stays as it is. */
  static SqlCall rewrite(SqlCall call) {
    if (call.getOperator() instanceof SqlJsonValueFunction) {
      return value(call);
    } else if (call.getOperator() instanceof SqlJsonQueryFunction) {
      return query(call);
    } else if (call.getOperator() instanceof SqlJsonExistsFunction) {
      String onError = call.operandCount() > 2 ? word(call.operand(2)) : "ERROR";
      if (!onError.equals("ERROR") && !onError.equals("UNKNOWN")) {
        throw new BadQuery(
            call, "JSON_EXISTS takes only UNKNOWN ON ERROR. For another value, add COALESCE.");
      }
      return lookUp(Builtin.JSON_EXISTS, call, onError.equals("UNKNOWN"));
    }
    return call;
  }

  /** After the path come RETURNING and a type, and then a behaviour and its occasion in turn. */
  private static SqlCall value(SqlCall call) {
    boolean hasType = SqlJsonValueFunction.hasExplicitTypeSpec(call.getOperandList());
    boolean isTry = false;
    for (int i = hasType ? 4 : 2; i < call.operandCount(); i += 2) {
      String clause = word(call.operand(i)) + " ON " + word(call.operand(i + 1));
      if (!Set.of("NULL ON EMPTY", "NULL ON ERROR", "ERROR ON ERROR").contains(clause)) {
        throw new BadQuery(
            call,
            "JSON_VALUE takes only RETURNING and NULL ON ERROR. For a DEFAULT, use COALESCE.");
      }
      isTry |= clause.equals("NULL ON ERROR");
    }
    SqlCall text = lookUp(Builtin.JSON_VALUE, call, isTry);
    SqlOperator cast = isTry ? SqlLibraryOperators.TRY_CAST : SqlStdOperatorTable.CAST;
    return hasType ? cast.createCall(call.getParserPosition(), text, call.operand(3)) : text;
  }

  /** After the path come the wrapper, ON EMPTY, ON ERROR, and perhaps a type. */
  private static SqlCall query(SqlCall call) {
    SqlNode onError = call.operand(4);
    if (call.operandCount() > 5
        || !word(call.operand(2)).equals("WITHOUT_ARRAY")
        || !word(call.operand(3)).equals("NULL")
        || !Set.of("NULL", "ERROR").contains(word(onError))) {
      throw new BadQuery(
          call, "JSON_QUERY takes only NULL ON ERROR. For a list, use JSON_QUERY_ARRAY.");
    }
    // The parser fills in NULL ON ERROR itself, and then places it at the function's name.
    SqlParserPos place = onError.getParserPosition();
    boolean isWritten =
        !SqlParserPos.sum(List.of(place, call.operand(0).getParserPosition())).startsAt(place);
    return lookUp(Builtin.JSON_QUERY, call, isWritten && word(onError).equals("NULL"));
  }

  private static SqlCall lookUp(Builtin function, SqlCall call, boolean isTry) {
    SqlNode document = call.operand(0);
    return Rewrites.call(
        function,
        call,
        isTry ? Rewrites.call(Builtin.JSON_OR_NULL, document, document) : document,
        call.operand(1));
  }

  private static String word(SqlNode node) {
    return node instanceof SqlLiteral literal && literal.getValue() instanceof Enum<?> symbol
        ? symbol.name()
        : "";
  }
}
