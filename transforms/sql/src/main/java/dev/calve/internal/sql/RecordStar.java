package dev.calve.internal.sql;

import dev.calve.internal.config.Spelling;
import dev.calve.internal.schema.convert.FieldLookup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlStarExclude;
import org.apache.calcite.sql.SqlStarReplace;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A star in the outermost SELECT that stands for each whole record, whatever fields it comes to
 * have.
 *
 * @param excluded the paths after EXCLUDE
 * @param replaced the paths after REPLACE. Their values come first among the query's columns.
 */
record RecordStar(List<SqlIdentifier> excluded, List<SqlIdentifier> replaced) {

  /** Takes such a star out of a SELECT's columns, and puts the values that it replaces in front. */
  static Optional<RecordStar> takeFrom(SqlSelect select, List<SqlNode> items) {
    String alias = aliasOfEvents(select.getFrom());
    List<SqlNode> stars =
        items.stream()
            .filter(
                item ->
                    starOf(item)
                        .filter(
                            star ->
                                star.names.size() == 1
                                    ? !(select.getFrom() instanceof SqlJoin)
                                    : star.names.size() == 2
                                        && star.names.get(0).equalsIgnoreCase(alias))
                        .isPresent())
            .toList();
    // The parser gives EXCLUDE and REPLACE a star each, and only the first has the alias.
    int after = stars.isEmpty() ? 0 : items.indexOf(stars.get(0)) + 1;
    if (alias == null || stars.isEmpty() || select.getGroup() != null || select.isDistinct()) {
      return Optional.empty();
    } else if (after < items.size() && isPair(stars.get(0), items.get(after))) {
      stars = Stream.concat(stars.stream(), Stream.of(items.get(after))).distinct().toList();
    }
    items.removeAll(stars);

    List<SqlIdentifier> excluded = new ArrayList<>();
    List<SqlIdentifier> replaced = new ArrayList<>();
    for (SqlNode star : stars) {
      if (star instanceof SqlStarExclude exclude) {
        exclude.getExcludeList().forEach(name -> excluded.add((SqlIdentifier) name));
      } else if (star instanceof SqlStarReplace replace) {
        for (SqlNode item : replace.getReplaceList()) {
          SqlCall named = (SqlCall) item;
          items.add(
              replaced.size(),
              SqlValidatorUtil.addAlias(named.operand(0), "$replace" + replaced.size()));
          replaced.add(named.operand(1));
        }
      }
    }
    return Optional.of(
        new RecordStar(withoutAlias(excluded, alias), withoutAlias(replaced, alias)));
  }

  /** Refuses what only such a star can do, in the columns of any other SELECT. */
  static void checkOthers(List<SqlNode> items) {
    for (int i = 0; i < items.size(); i++) {
      SqlNode item = items.get(i);
      if ((i > 0 && isPair(items.get(i - 1), item))
          || (item instanceof SqlStarReplace replace
              && replace.getReplaceList().stream()
                  .anyMatch(named -> !((SqlCall) named).<SqlIdentifier>operand(1).isSimple()))) {
        throw new BadQuery(
            item,
            "REPLACE reaches a nested field, or stands beside EXCLUDE, only in the outermost SELECT"
                + " from events, with no UNNEST.");
      }
    }
  }

  static Optional<SqlIdentifier> starOf(SqlNode item) {
    if (item instanceof SqlStarExclude exclude) {
      return Optional.of(exclude.getStarIdentifier());
    } else if (item instanceof SqlStarReplace replace) {
      return Optional.of(replace.getStarIdentifier());
    }
    return item instanceof SqlIdentifier name && name.isStar()
        ? Optional.of(name)
        : Optional.empty();
  }

  /**
   * The names of the fields on a path, as the events spell them. A name that no record has shown is
   * refused: a slip would write what was meant to be left out.
   */
  static List<String> resolve(SqlIdentifier path, StructType events, boolean passesLists) {
    List<String> steps = new ArrayList<>();
    Type type = events;
    for (String name : path.names) {
      while (passesLists && type.isListType()) {
        type = type.asListType().elementType();
      }
      if (!type.isStructType()) {
        throw new BadQuery(
            path,
            "'%s' is no struct, so it can only be %s whole."
                .formatted(String.join(".", steps), passesLists ? "left out" : "replaced"));
      }
      NestedField field = FieldLookup.find(type, name);
      if (field == null) {
        throw new BadQuery(
            path,
            "There is no column '%s'.%s If the first records lack it, declare it in --inputTypes."
                .formatted(
                    String.join(".", path.names),
                    Spelling.suggest(
                        name,
                        type.asStructType().fields().stream().map(NestedField::name).toList())));
      }
      steps.add(field.name());
      type = field.type();
    }
    return List.copyOf(steps);
  }

  private static boolean isPair(SqlNode first, SqlNode second) {
    return first instanceof SqlStarExclude
        && second instanceof SqlStarReplace replace
        && replace.getStarIdentifier().names.size() == 1;
  }

  /** Null unless the clause is the events themselves, and then only lookups. */
  private static @Nullable String aliasOfEvents(@Nullable SqlNode from) {
    if (from instanceof SqlJoin join) {
      return Restrictions.tableOf(join.getRight()).isPresent()
          ? aliasOfEvents(join.getLeft())
          : null;
    }
    return from != null
            && Restrictions.tableOf(from).isPresent()
            && !(from instanceof SqlCall as && as.operandCount() > 2)
        ? SqlValidatorUtil.alias(from)
        : null;
  }

  private static List<SqlIdentifier> withoutAlias(List<SqlIdentifier> paths, String alias) {
    return paths.stream()
        .map(
            path ->
                !path.isSimple() && path.names.get(0).equalsIgnoreCase(alias)
                    ? path.getComponent(1, path.names.size())
                    : path)
        .toList();
  }
}
