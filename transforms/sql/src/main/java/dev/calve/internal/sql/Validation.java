package dev.calve.internal.sql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.Spelling;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.query.Query;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelProtoDataType;
import org.apache.calcite.rel.type.StructKind;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SelectNamespace;
import org.apache.calcite.sql.validate.SqlConformance;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql.validate.SqlDelegatingConformance;
import org.apache.calcite.sql.validate.SqlMonotonicity;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Has Calcite resolve a query's names and types, and turn it into relational algebra with nothing
 * rewritten that could fail.
 */
final class Validation {
  static final SqlConformance CONFORMANCE =
      new SqlDelegatingConformance(SqlConformanceEnum.LENIENT) {
        @Override
        public boolean allowLenientCoercion() {
          return true;
        }
      };

  /** Calcite would turn these into arithmetic on milliseconds, or compute them by its own rules. */
  private static final Set<SqlKind> AS_WRITTEN =
      EnumSet.of(
          SqlKind.EXTRACT,
          SqlKind.FLOOR,
          SqlKind.CEIL,
          SqlKind.TIMESTAMP_ADD,
          SqlKind.TIMESTAMP_DIFF,
          SqlKind.CAST,
          SqlKind.SAFE_CAST,
          SqlKind.PLUS,
          SqlKind.MINUS,
          SqlKind.TIMES);

  private static final Pattern UNKNOWN_COLUMN =
      Pattern.compile("(?s)(?:Column|Unknown field|Unknown identifier) '(.*?)'.*");

  private final Schema events;
  private final RelDataTypeFactory types = SqlTypes.newFactory();
  private final CalciteCatalogReader catalog;
  private final SqlValidator validator;

  Validation(Schema events, Map<String, Schema> tables, List<UserFunction> users) {
    this.events = events;
    CalciteSchema root = CalciteSchema.createRootSchema(false, false);
    root.add(Query.EVENTS, tableOf(events));
    tables.forEach(
        (name, columns) -> {
          CalciteSchema parent = root;
          String[] parts = name.split("\\.");
          for (String part : Arrays.copyOf(parts, parts.length - 1)) {
            CalciteSchema known = parent.getSubSchema(part, true);
            parent = known != null ? known : parent.add(part, new AbstractSchema());
          }
          parent.add(parts[parts.length - 1], tableOf(columns));
        });
    SqlTypes.NAMES.forEach(
        (name, type) ->
            root.add(name, (RelProtoDataType) factory -> SqlTypes.toSql(type, factory)));
    this.catalog =
        new CalciteCatalogReader(
            root,
            List.of(),
            types,
            CalciteConnectionConfig.DEFAULT.set(CalciteConnectionProperty.CASE_SENSITIVE, "false"));
    this.validator = new Validator(catalog, types, users);
  }

  private static AbstractTable tableOf(Schema columns) {
    return new AbstractTable() {
      @Override
      public RelDataType getRowType(RelDataTypeFactory factory) {
        return SqlTypes.toRow(columns.asStruct(), StructKind.FULLY_QUALIFIED, factory);
      }
    };
  }

  RelRoot toRelation(SqlNode query) {
    try {
      SqlNode valid = validator.validate(query);
      SqlToRelConverter.Config config =
          SqlToRelConverter.config()
              .withTrimUnusedFields(false)
              .withExpand(false)
              .withInSubQueryThreshold(Integer.MAX_VALUE)
              .addRelBuilderConfigTransform(
                  builder -> builder.withSimplify(false).withBloat(-1).withAggregateUnique(true));
      RelOptCluster cluster =
          RelOptCluster.create(new HepPlanner(HepProgram.builder().build()), new Builder(types));
      return new SqlToRelConverter(null, validator, catalog, cluster, this::convertletFor, config)
          .convertQuery(valid, false, true);
    } catch (CalciteContextException e) {
      throw new BadQuery(
          new SqlParserPos(
              e.getPosLine(), e.getPosColumn(), e.getEndPosLine(), e.getEndPosColumn()),
          reword(e.getCause() == null ? e : e.getCause()));
    }
  }

  private String reword(Throwable failure) {
    String message = String.valueOf(failure.getMessage()).replaceAll("\\s+", " ");
    Matcher column = UNKNOWN_COLUMN.matcher(message);
    if (column.matches() && !message.contains("ambiguous")) {
      String name = column.group(1);
      List<String> names =
          TypeUtil.indexById(events.asStruct()).values().stream().map(NestedField::name).toList();
      return "There is no column or type '%s'.%s If the first records lack it, declare it in --inputTypes."
          .formatted(name, Spelling.suggest(name.substring(name.lastIndexOf('.') + 1), names))
          .replace(" or type", message.startsWith("Unknown identifier") ? " or type" : "");
    }
    if (message.startsWith("Cast function")) {
      return message.replace(" NOT NULL", "").replace("Cast function", "CAST") + ".";
    } else if (message.startsWith("Cannot apply")) {
      return message + ". To read a column as another type, use CAST or --inputTypes.";
    }
    return message.startsWith("Object '")
        ? message + ". The input is called " + Query.EVENTS + "."
        : message + ".";
  }

  private @Nullable SqlRexConvertlet convertletFor(SqlCall call) {
    return AS_WRITTEN.contains(call.getKind()) || call.getOperator() instanceof UserFunction
        ? this::asWritten
        : StandardConvertletTable.INSTANCE.get(call);
  }

  /**
   * A unit of time becomes its name, and a cast loses its second operand. An explicit cast gets an
   * operator of its own.
   */
  private RexNode asWritten(SqlRexContext context, SqlCall call) {
    RexBuilder builder = context.getRexBuilder();
    RelDataType type = validator.getValidatedNodeType(call);
    boolean isCast = call.getKind() == SqlKind.CAST || call.getKind() == SqlKind.SAFE_CAST;
    if (isCast && call.operandCount() > 2 && !SqlUtil.isNullLiteral(call.operand(2), false)) {
      throw new BadQuery(call, "CAST takes no FORMAT.");
    } else if (isCast && SqlUtil.isNullLiteral(call.operand(0), false)) {
      return builder.makeNullLiteral(type);
    }
    List<RexNode> operands = new ArrayList<>();
    for (SqlNode operand : call.getOperandList().subList(0, isCast ? 1 : call.operandCount())) {
      operands.add(
          operand instanceof SqlIntervalQualifier unit
              ? builder.makeLiteral(
                  requireNonNullElse(unit.timeFrameName, unit.getStartUnit().name()))
              : context.convertExpression(operand));
    }
    return builder.makeCall(
        call.getParserPosition(),
        type,
        call.getKind() != SqlKind.CAST
            ? call.getOperator()
            : Coercion.isExplicit(call) ? Casts.EXPLICIT : SqlStdOperatorTable.CAST,
        operands);
  }

  private static final class Builder extends RexBuilder {
    Builder(RelDataTypeFactory types) {
      super(types);
    }

    /** Calcite would round a constant to a type that it has cut to 38 digits. */
    @Override
    public RexNode ensureType(
        SqlParserPos position, RelDataType type, RexNode node, boolean matchNullability) {
      return SqlTypes.isWidest(type) && SqlTypeUtil.isExactNumeric(node.getType())
          ? node
          : super.ensureType(position, type, node, matchNullability);
    }
  }

  private static final class Validator extends SqlValidatorImpl {
    private static final Set<SqlKind> WIDENING =
        EnumSet.of(SqlKind.PLUS, SqlKind.MINUS, SqlKind.TIMES, SqlKind.TIMESTAMP_DIFF);

    Validator(CalciteCatalogReader catalog, RelDataTypeFactory types, List<UserFunction> users) {
      super(
          Functions.table(users),
          catalog,
          types,
          Config.DEFAULT.withConformance(CONFORMANCE).withIdentifierExpansion(true));
    }

    @Override
    protected @Nullable SqlNode performUnconditionalRewrites(
        @Nullable SqlNode node, boolean underFrom) {
      return super.performUnconditionalRewrites(
          node instanceof SqlCall call ? Rewrites.apply(call) : node, underFrom);
    }

    /** Calcite casts values to the types that it derives, so those must be as wide as Calve's. */
    @Override
    public RelDataType deriveType(SqlValidatorScope scope, SqlNode node) {
      RelDataType type =
          node instanceof SqlCall first && getValidatedNodeTypeIfKnown(node) == null
              ? coerceAndDerive(scope, first)
              : super.deriveType(scope, node);
      if (!(node instanceof SqlCall call) || !node.isA(WIDENING)) {
        return type;
      }
      Type computed;
      if (SqlTypeUtil.isIntType(type)) {
        computed = Types.LongType.get();
      } else if (type.getSqlTypeName() == SqlTypeName.DATE && addsTimeOfDay(scope, call)) {
        computed = Types.TimestampType.withoutZone();
      } else {
        return type;
      }
      RelDataType wider =
          typeFactory.createTypeWithNullability(
              SqlTypes.toSql(computed, typeFactory), type.isNullable());
      setValidatedNodeType(node, wider);
      return wider;
    }

    private RelDataType coerceAndDerive(SqlValidatorScope scope, SqlCall call) {
      try {
        new Coercion(this, scope).apply(call);
        return super.deriveType(scope, call);
      } catch (CalciteContextException e) {
        throw e;
      } catch (BadQuery e) {
        throw e.orAt(call.getParserPosition());
      } catch (BadRecord failure) {
        throw new BadQuery(call, failure.message());
      } catch (RuntimeException | AssertionError e) {
        throw BadQuery.unsupported(call.getOperator(), e).orAt(call.getParserPosition());
      }
    }

    private boolean addsTimeOfDay(SqlValidatorScope scope, SqlCall call) {
      return call.getOperandList().stream()
          .map(operand -> deriveType(scope, operand).getSqlTypeName())
          .anyMatch(
              name ->
                  SqlTypeName.DAY_INTERVAL_TYPES.contains(name)
                      && name != SqlTypeName.INTERVAL_DAY);
    }

    @Override
    protected void validateFrom(SqlNode from, RelDataType target, SqlValidatorScope scope) {
      if (from.getKind() == SqlKind.UNNEST) {
        // This qualifies its argument, which must not happen while Calcite resolves that name.
        validateNamespace(requireNonNull(getNamespace(from)), target);
      }
      super.validateFrom(from, target, scope);
      if (from instanceof SqlCall alias
          && alias.getKind() == SqlKind.AS
          && alias.operandCount() == 2
          && alias.operand(0) instanceof SqlCall unnest
          && unnest.getKind() == SqlKind.UNNEST) {
        // Calcite names a lone column after the alias, even if it is the field of a struct.
        RelDataType element = getValidatedNodeType(unnest.operand(0)).getComponentType();
        if (element != null && element.isStruct()) {
          requireNonNull(getNamespace(alias))
              .setType(requireNonNull(getNamespace(unnest)).getRowType());
        }
      }
    }

    /** Nothing needs a column's order, and finding it takes time exponential in the nesting. */
    @Override
    protected SelectNamespace createSelectNamespace(SqlSelect select, SqlNode enclosing) {
      return new SelectNamespace(this, select, enclosing) {
        @Override
        public SqlMonotonicity getMonotonicity(String column) {
          return SqlMonotonicity.NOT_MONOTONIC;
        }
      };
    }
  }
}
