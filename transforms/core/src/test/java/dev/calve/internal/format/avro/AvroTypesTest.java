package dev.calve.internal.format.avro;

import static dev.calve.internal.format.avro.Avros.array;
import static dev.calve.internal.format.avro.Avros.codec;
import static dev.calve.internal.format.avro.Avros.datum;
import static dev.calve.internal.format.avro.Avros.logical;
import static dev.calve.internal.format.avro.Avros.longs;
import static dev.calve.internal.format.avro.Avros.named;
import static dev.calve.internal.format.avro.Avros.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.column.PlainJson;
import dev.calve.internal.column.Values;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.fixtures.Decoded;
import dev.calve.internal.fixtures.FakeRegistry;
import dev.calve.internal.fixtures.Schemas;
import dev.calve.internal.fixtures.Slots;
import dev.calve.internal.format.Codec;
import dev.calve.internal.format.registry.SchemaRegistry;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.Conversion;
import dev.calve.internal.schema.convert.HiddenFields;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.option.EpochUnit;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.iceberg.util.ByteBuffers;
import org.junit.jupiter.api.Test;

class AvroTypesTest {
  @Test
  void nanosecondsAreCutTowardsThePast() {
    String schema =
        record(
            "a:" + logical("long", "timestamp-nanos"),
            "b:" + logical("long", "local-timestamp-nanos"));

    Decoded decoded = decode(schema, longs(-1, 1_999));

    assertThat(decoded.columns()).isEqualTo("a:timestamptz,b:timestamp");
    assertThat(json(decoded))
        .isEqualTo("[{'a':'1969-12-31T23:59:59.999999Z','b':'1970-01-01T00:00:00.000001'}]");
  }

  @Test
  void timeThatWouldOverflowIsRejectedAndFitsAStringColumn() {
    Codec codec = codec(record("a:" + logical("long", "timestamp-millis")));
    // In microseconds, this wraps around to 1970.
    List<byte[]> datums = List.of(longs(1L << 61));

    assertThat(Decoded.of(codec, "", datums).rejects().get(0)).hasMessageContaining("a:string");
    assertThat(Decoded.of(codec, "a:string", datums).rows().get(0).get("a"))
        .isEqualTo(Instant.ofEpochMilli(1L << 61).toString());
  }

  @Test
  void decimalsThatIcebergCannotHoldAreTextAndDurationsAreStructs() throws IOException {
    String json =
        record(
            "wide:{'type':'bytes','logicalType':'decimal','precision':50,'scale':10}",
            "big:" + logical("bytes", "big-decimal"),
            "span:{'type':'fixed','name':'D','size':12,'logicalType':'duration'}");
    Schema schema = new Schema.Parser().parse(json);
    GenericRecord value = new GenericData.Record(schema);
    value.put("wide", ByteBuffer.wrap(new byte[] {-5}));
    value.put(
        "big", new Conversions.BigDecimalConversion().toBytes(new BigDecimal("12.50"), null, null));
    value.put(
        "span",
        new GenericData.Fixed(
            schema.getField("span").schema(), HexFormat.of().parseHex("0100000002000000ffffffff")));

    Decoded decoded = decode(json, Avros.encode(schema, value, false));

    assertThat(json(decoded))
        .isEqualTo(
            "[{'wide':'-0.0000000005','big':'12.50','span':{'months':1,'days':2,'milliseconds':4294967295}}]");
  }

  @Test
  void recursionAndEmptyRecordsAreJson() throws IOException {
    String schema = record("v:'int'", "next:['null','R']", "e:" + named("E"), "nothing:'null'");

    Decoded decoded =
        decode(
            schema,
            "",
            "{'v':1,'next':{'R':{'v':2,'next':null,'e':{},'nothing':null}},'e':{},'nothing':null}");

    assertThat(decoded.columns()).isEqualTo("v:int,next:string,e:string");
    assertThat(decoded.rows().get(0).get("next"))
        .isEqualTo("{\"v\":2,\"next\":null,\"e\":{},\"nothing\":null}");
  }

  @Test
  void nullParentsStillMakeTheirColumns() throws IOException {
    String schema = record("a:['null'," + named("A", "b:" + array(named("B", "c:'float'"))) + "]");

    Decoded decoded = decode(schema, "", "{'a':null}");

    assertThat(decoded.columns()).isEqualTo("a:struct<b:list<struct<c:float>>>");
  }

  @Test
  void branchesWithTheSameNameGetTheirNamespaces() throws IOException {
    String schema = record("u:[" + named("a.X", "v:'int'") + "," + named("b.X", "v:'int'") + "]");

    Decoded decoded = decode(schema, "", "{'u':{'b.X':{'v':1}}}");

    assertThat(json(decoded)).isEqualTo("[{'u':{'a_X':null,'b_X':{'v':1}}}]");
  }

  @Test
  void valuesGoIntoColumnsOfOtherTypes() throws IOException {
    String schema =
        record(
            "r:" + named("A", "x:" + array("'int'")),
            "n:'long'",
            "u:['int','string']",
            "t:" + logical("long", "timestamp-millis"),
            "m:{'type':'map','values':'int'}");

    Decoded decoded =
        decode(
            schema,
            "r:string,n:int,u:string,t:long,m:struct<k:long>",
            "{'r':{'x':[1]},'n':2,'u':{'int':3},'t':4,'m':{'k':5}}");

    assertThat(decoded.rows())
        .containsExactly(
            Map.of("r", "{\"x\":[1]}", "n", 2, "u", "3", "t", 4L, "m", Map.of("k", 5L)));
  }

  @Test
  void otherTypesThanRecordsGoToTheColumnValue() throws IOException {
    assertThat(json(decode(array("'long'"), "", "[1,2]"))).isEqualTo("[{'value':[1,2]}]");
  }

  @Test
  void renamedFieldGoesToTheColumnOfItsAlias() throws IOException {
    String schema =
        record("now:'int','aliases':['before']", "s:" + named("S", "b:'int','aliases':['a']"));
    Conversion conversion = Slots.conversion(EpochUnit.AUTO);
    org.apache.iceberg.Schema table =
        Slots.rules("", "before:int,s:struct<a:int>", "", "").plan("db.t", draft -> {}).schema();
    StructSlot row = StructSlot.forRows(table, conversion);

    codec(schema).reader(row).read(longs(1, 2), 0, 2);
    row.endRow();

    assertThat(Values.plain(row.rows(), 0, table.asStruct()))
        .isEqualTo(Map.of("before", 1, "s", Map.of("a", 2)));
    assertThat(conversion.declared())
        .map(type -> Schemas.text(new org.apache.iceberg.Schema(type.fields())))
        .containsExactly("before:int,s:struct<a:int>");
    assertThat(decode(schema, "", "{'now':1,'s':{'b':2}}").columns())
        .isEqualTo("now:int,s:struct<b:int>");
  }

  @Test
  void hiddenFieldDoesNotReachTheColumnOfItsAlias() {
    org.apache.iceberg.Schema table =
        Slots.rules("", "before:int", "", "").plan("db.t", draft -> {}).schema();
    StructSlot row = StructSlot.forRows(table, Slots.conversion(EpochUnit.AUTO));

    codec(record("now:'int','aliases':['before']"))
        .reader(row.hiding(HiddenFields.of(Stream.of(List.of("now")))))
        .read(longs(1), 0, 1);
    row.endRow();

    assertThat(row.rows().field(0).isNull(0)).isTrue();
  }

  @Test
  void fieldWithNoColumnAsksForOneOnlyWhenItHasAValue() {
    Conversion conversion = Slots.conversion(EpochUnit.AUTO);
    Codec.Reader reader =
        codec(record("a:['null','int']"))
            .reader(StructSlot.forRows(new org.apache.iceberg.Schema(), conversion));

    reader.read(longs(0), 0, 1);
    assertThat(conversion.pendingRejection()).isNull();
    reader.read(longs(1, 7), 0, 2);
    assertThat(conversion.pendingRejection()).hasMessageContaining("'a'");
  }

  @Test
  void unknownLogicalTypeIsReadAsTheTypeUnderIt() {
    String schema = record("a:" + logical("long", "span-picos"), "b:" + logical("int", "uuid"));

    Decoded decoded = decode(schema, longs(7, 8));

    assertThat(decoded.columns()).isEqualTo("a:long,b:int");
    assertThat(json(decoded)).isEqualTo("[{'a':7,'b':8}]");
  }

  @Test
  void emptyRecordIsADatumOnlyIfTheSchemaAllowsIt() {
    assertThat(decode(record("e:" + named("E")), new byte[0]).rows()).hasSize(1);
    assertThat(decode(record("a:'int'"), new byte[0]).rejects().get(0).reason())
        .isEqualTo(Reason.MALFORMED);
  }

  @Test
  void singleObjectEncodingIsReadAndARegistrysPrefixIsPointedOut() throws IOException {
    Schema schema = new Schema.Parser().parse(record("a:'int'"));
    GenericRecord value = new GenericData.Record(schema);
    value.put("a", 7);
    byte[] single =
        ByteBuffers.toByteArray(
            new BinaryMessageEncoder<>(GenericData.get(), schema).encode(value));

    Decoded decoded = decode(schema.toString(), single, FakeRegistry.framed(1, longs(7)));

    assertThat(json(decoded)).isEqualTo("[{'a':7}]");
    assertThat(decoded.rejects().get(1)).hasMessageContaining("use --schemaRegistryUrl");
  }

  @Test
  void registrySchemasResolveReferencesAndAreFetchedOnce() {
    try (FakeRegistry server = new FakeRegistry()) {
      server.register("C", "AVRO", named("C", "v:'int'"));
      server.register("B", "AVRO", named("B", "c:'C'"), "C");
      server.register(1, "AVRO", record("b:'B'", "c:'C'"), "B", "C");
      server.register(2, "AVRO", "\"bytes\"");
      server.register(3, "PROTOBUF", "message M {}");
      server.register(4, "AVRO", record("a:'Missing'"));
      Codec codec =
          AvroCodecs.forRegistry(
              new SchemaRegistry(server.url(), Map.of(), Duration.ofSeconds(20)));
      List<byte[]> records =
          new ArrayList<>(
              IntStream.of(1, 2, 3, 4, 5, 1)
                  .mapToObj(id -> FakeRegistry.framed(id, longs(1, 2)))
                  .toList());
      records.add(longs(1, 2));

      Decoded decoded = Decoded.of(codec, "", records);

      String first = "{'b':{'c':{'v':1}},'c':{'v':2},'value':null}";
      assertThat(json(decoded))
          .isEqualTo("[" + first + ",{'b':null,'c':null,'value':'AgQ='}," + first + "]");
      assertThat(decoded.rejects().values())
          .map(BadRecord::reason)
          .containsExactly(
              Reason.UNKNOWN_SCHEMA,
              Reason.UNKNOWN_SCHEMA,
              Reason.UNKNOWN_SCHEMA,
              Reason.MALFORMED);
      assertThat(decoded.rejects().get(2)).hasMessageContaining("its type is 'protobuf'");
      assertThat(decoded.rejects().get(3)).hasMessageContaining("does not parse");
      assertThat(decoded.rejects().get(4)).hasMessageContaining("schema 5: there is none");
      assertThat(server.requests).containsOnlyOnce("/schemas/ids/1", "/subjects/C/versions/1");
    }
  }

  private static Decoded decode(String schema, byte[]... datums) {
    return Decoded.of(codec(schema), "", List.of(datums));
  }

  private static Decoded decode(String schema, String columnTypes, String json) throws IOException {
    Decoded decoded = Decoded.of(codec(schema), columnTypes, List.of(datum(schema, json)));
    assertThat(decoded.rejects()).isEmpty();
    return decoded;
  }

  private static String json(Decoded decoded) {
    return PlainJson.write(decoded.rows()).replace('"', '\'');
  }

  @Test
  void fixedSchemaThatMakesNoColumnIsRefused() {
    assertThatThrownBy(() -> codec(record("a:'null'")))
        .isInstanceOf(BadOptionException.class)
        .hasMessageContaining("no field");
  }
}
