package dev.calve.internal.source.cdc.postgres;

import static java.util.stream.Collectors.toSet;

import dev.calve.internal.format.mirror.ColumnTypes;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.SourceColumn;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.FoundTable;
import dev.calve.internal.source.cdc.database.Sql;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads tables' definitions from PostgreSQL's catalog. It takes no lock on them, so no migration
 * holds it up.
 */
record PostgresCatalog(Sql sql, String publication) {
  private static final String ACTION = "list the tables of";

  private static final String NAMES =
      """
      SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind IN ('r', 'p') AND NOT relispartition AND relpersistence <> 't'
        AND nspname NOT IN ('pg_catalog', 'information_schema')
      ORDER BY 1, 2
      """;

  /**
   * A table that is published without a replica identity can no longer be updated by anyone, so
   * that is checked before it is added.
   */
  private static final String TABLES =
      """
      WITH RECURSIVE
      wanted AS (
        SELECT c.oid FROM unnest(?::text[], ?::text[]) w (namespace, name)
        JOIN pg_namespace n ON nspname = namespace JOIN pg_class c ON relnamespace = n.oid AND relname = name
        WHERE relkind IN ('r', 'p') AND NOT relispartition),
      tree (root, oid) AS (
        SELECT oid, oid FROM wanted
        UNION SELECT root, inhrelid FROM tree JOIN pg_inherits ON inhparent = tree.oid AND NOT inhdetachpending),
      parts AS (
        SELECT root, count(*) AS count,
          array_agg(format('file %s %s', p.oid, relfilenode)) FILTER (WHERE relkind = 'r') AS files,
          array_agg((SELECT format('attached %s %s', p.oid, min(xmin::text)) FROM pg_inherits
            WHERE inhrelid = p.oid)) FILTER (WHERE relispartition) AS attachments,
          bool_or(relreplident = 'f' AND EXISTS (SELECT FROM pg_attribute
            WHERE attrelid = p.oid AND attgenerated <> '' AND NOT attisdropped)) AS known_by_generated,
          min(p.oid::regclass::text) FILTER (WHERE relpersistence = 'u') AS unlogged,
          min(p.oid::regclass::text) FILTER (WHERE relkind = 'f') AS remote,
          min(p.oid::regclass::text) FILTER (WHERE relreplident <> 'f') AS not_whole,
          min(p.oid::regclass::text) FILTER (WHERE relreplident NOT IN ('f', 'd') AND NOT EXISTS (
            SELECT FROM pg_index WHERE indrelid = p.oid AND indisprimary AND indisreplident)) AS not_by_key
        FROM tree JOIN pg_class p ON p.oid = tree.oid GROUP BY root)
      SELECT c.oid, nspname, relname, concat(c.oid, '/', member.oid, '/', pk.conkey), pk.conkey::int[], relnatts,
        files || attachments || concat('publication ', pub.xmin), not_whole, published,
        CASE
          WHEN unlogged IS NOT NULL THEN format('it is unlogged. Run ALTER TABLE %s SET LOGGED.', unlogged)
          WHEN remote IS NOT NULL THEN format('its partition %s is a foreign table, which has no log.', remote)
          WHEN relkind = 'r' AND count > 1
            THEN 'other tables inherit from it, and the log has their rows under their own names.'
          WHEN NOT has_schema_privilege(n.oid, 'USAGE')
            THEN format('the user may not read it. Run GRANT USAGE ON SCHEMA %I TO %I.', nspname, current_user)
          WHEN NOT has_table_privilege(c.oid, 'SELECT')
            THEN format('the user may not read it. Run GRANT SELECT ON %s TO %I.', q.name, current_user)
          WHEN relrowsecurity AND NOT (SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user)
              AND (relforcerowsecurity OR NOT pg_has_role(relowner, 'USAGE'))
            THEN format('row security would hide rows from its copy. Run ALTER ROLE %I BYPASSRLS.', current_user)
          WHEN pk.oid IS NOT NULL AND not_by_key IS NOT NULL
            THEN format('the log would not say which row a change is for. Run ALTER TABLE %s REPLICA IDENTITY DEFAULT.', not_by_key)
          WHEN known_by_generated AND current_setting('server_version_num')::int >= 180000
            THEN 'once it is published, PostgreSQL would refuse to update it, for its generated columns. '
              'Give it a primary key and REPLICA IDENTITY DEFAULT.'
          WHEN coalesce(to_jsonb(member) ->> 'prqual', to_jsonb(member) ->> 'prattrs') IS NOT NULL
            THEN 'the publication has only some of its rows or columns. Choose another --publicationName.'
          WHEN relkind = 'p' AND NOT pubviaroot
            THEN format('it has partitions. Run ALTER PUBLICATION %I SET (publish_via_partition_root).', pubname)
          WHEN NOT published AND NOT (pg_has_role(relowner, 'USAGE') AND coalesce(pg_has_role(pubowner, 'USAGE'), true))
            THEN format('only its owner may publish it. As that, run ALTER PUBLICATION %I ADD TABLE %s.', given.name, q.name)
        END
      FROM parts
      JOIN pg_class c ON c.oid = root
      JOIN pg_namespace n ON n.oid = relnamespace
      CROSS JOIN (SELECT ?::text AS name) given
      CROSS JOIN LATERAL (SELECT format('%I.%I', nspname, relname) AS name) q
      LEFT JOIN pg_constraint pk ON conrelid = c.oid AND contype = 'p' AND NOT condeferrable
      LEFT JOIN pg_publication pub ON pubname = given.name
      LEFT JOIN pg_publication_rel member ON prrelid = c.oid AND prpubid = pub.oid
      CROSS JOIN LATERAL (
        SELECT coalesce(puballtables, false) OR member.oid IS NOT NULL OR relnamespace = ANY (?::oid[]) AS published) p
      ORDER BY 2, 3
      """;

  /** The log lacks generated columns, so a copy's values would turn null with the first update. */
  private static final String COLUMNS =
      """
      SELECT attrelid, attname, attnum, atttypid, atttypmod, attgenerated <> '',
        atthasmissing OR EXISTS (
          SELECT FROM pg_attribute p WHERE p.attname = a.attname AND p.atthasmissing AND p.attinhcount > 0
            AND pg_partition_root(p.attrelid) = a.attrelid)
      FROM pg_attribute a WHERE attrelid = ANY (?::oid[]) AND attnum > 0 AND NOT attisdropped ORDER BY 1, 3
      """;

  /**
   * A row of the query for tables.
   *
   * @param notWhole the table or partition whose log lacks whole old rows, if there is one
   */
  private record Table(
      long oid,
      TableName name,
      String identity,
      List<Integer> key,
      int lastNumber,
      List<String> facts,
      @Nullable String notWhole,
      boolean isPublished,
      @Nullable String problem) {}

  private record Attribute(
      long table,
      String name,
      int number,
      long type,
      int modifier,
      boolean isGenerated,
      boolean isFilled) {}

  List<TableName> names() {
    return sql.query(ACTION, NAMES, row -> new TableName(row.getString(1), row.getString(2)));
  }

  boolean isPublished(TableName name) {
    return find(List.of(name)).stream().allMatch(Table::isPublished);
  }

  List<FoundTable> tables(List<TableName> names) {
    sql.execute(ACTION, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    List<Table> tables = find(names);
    List<Attribute> attributes =
        sql.query(
            ACTION,
            COLUMNS,
            row ->
                new Attribute(
                    row.getLong(1),
                    row.getString(2),
                    row.getInt(3),
                    row.getLong(4),
                    row.getInt(5),
                    row.getBoolean(6),
                    row.getBoolean(7)),
            (Object) tables.stream().mapToLong(Table::oid).toArray());
    TypeCatalog types =
        TypeCatalog.read(sql, attributes.stream().mapToLong(Attribute::type).distinct().toArray());
    sql.execute(ACTION, "COMMIT");
    Map<Long, List<Attribute>> byTable =
        attributes.stream()
            .filter(each -> !each.isGenerated)
            .collect(Collectors.groupingBy(Attribute::table));
    return tables.stream()
        .map(table -> found(table, byTable.getOrDefault(table.oid, List.of()), types))
        .toList();
  }

  private List<Table> find(List<TableName> names) {
    return sql.query(
        ACTION,
        TABLES,
        row ->
            new Table(
                row.getLong(1),
                new TableName(row.getString(2), row.getString(3)),
                row.getString(4),
                row.getArray(5) == null
                    ? List.of()
                    : List.of((Integer[]) row.getArray(5).getArray()),
                row.getInt(6),
                List.of((String[]) row.getArray(7).getArray()),
                row.getString(8),
                row.getBoolean(9),
                row.getString(10)),
        names.stream().map(TableName::namespace).toArray(String[]::new),
        names.stream().map(TableName::name).toArray(String[]::new),
        publication,
        publishedSchemas());
  }

  /** PostgreSQL 14 cannot publish a schema. */
  private long[] publishedSchemas() {
    return sql.with(ACTION, connection -> connection.getMetaData().getDatabaseMajorVersion()) < 15
        ? new long[0]
        : sql
            .query(
                ACTION,
                "SELECT pnnspid FROM pg_publication_namespace JOIN pg_publication p ON p.oid ="
                    + " pnpubid WHERE pubname = ?",
                row -> row.getLong(1),
                publication)
            .stream()
            .mapToLong(oid -> oid)
            .toArray();
  }

  private FoundTable found(Table table, List<Attribute> attributes, TypeCatalog types) {
    List<SourceColumn> columns =
        attributes.stream()
            .map(
                each ->
                    new SourceColumn(
                        each.name,
                        each.number,
                        TypeCatalog.declared(each.type, each.modifier),
                        types.of(each.type, each.modifier),
                        null,
                        null,
                        ""))
            .toList();
    NavigableSet<String> facts = new TreeSet<>(table.facts);
    attributes.forEach(each -> facts.addAll(types.factsOf(each.type)));
    List<String> key =
        table.key.stream()
            .flatMap(number -> columns.stream().filter(column -> column.number() == number))
            .filter(column -> ColumnTypes.canIdentify(column.type()))
            .map(SourceColumn::name)
            .toList();
    boolean hasKey = !key.isEmpty() && key.size() == table.key.size();
    return new FoundTable(
        table.name,
        table.identity,
        new Definition(columns, hasKey ? key : List.of(), table.lastNumber, facts),
        attributes.stream().filter(Attribute::isFilled).map(Attribute::number).collect(toSet()),
        this::isHarmless,
        table.problem != null || hasKey || table.notWhole == null
            ? table.problem
            : "it has no primary key that can be used, such as one that is not deferrable. Run ALTER TABLE %s REPLICA IDENTITY FULL."
                .formatted(table.notWhole));
  }

  /** A new partition may have been attached with rows, unless it has never had any. */
  private boolean isHarmless(String fact) {
    String[] words = fact.split(" ", 3);
    return !words[0].equals("file")
        || sql.one(
            ACTION,
            "SELECT pg_relation_size(?::oid) = 0",
            row -> row.getBoolean(1),
            Long.valueOf(words[1]));
  }
}
