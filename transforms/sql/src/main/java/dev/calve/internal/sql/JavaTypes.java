package dev.calve.internal.sql;

import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The Java types that a user's function may take and return. */
final class JavaTypes {
  private static final Map<Class<?>, Type> TYPES = new LinkedHashMap<>();

  static {
    TYPES.put(boolean.class, Types.BooleanType.get());
    TYPES.put(int.class, Types.IntegerType.get());
    TYPES.put(long.class, Types.LongType.get());
    TYPES.put(float.class, Types.FloatType.get());
    TYPES.put(double.class, Types.DoubleType.get());
    TYPES.put(BigDecimal.class, Types.DecimalType.of(38, 9));
    TYPES.put(String.class, Types.StringType.get());
    TYPES.put(byte[].class, Types.BinaryType.get());
    TYPES.put(UUID.class, Types.UUIDType.get());
    TYPES.put(LocalDate.class, Types.DateType.get());
    TYPES.put(LocalTime.class, Types.TimeType.get());
    TYPES.put(LocalDateTime.class, Types.TimestampType.withoutZone());
    TYPES.put(Instant.class, Types.TimestampType.withZone());
  }

  private JavaTypes() {}

  static Optional<Type> find(Class<?> type) {
    return Optional.ofNullable(TYPES.get(MethodType.methodType(type).unwrap().returnType()));
  }

  static Type of(Class<?> type) {
    return find(type).orElseThrow();
  }

  static String names() {
    return TYPES.keySet().stream()
        .map(Class::getSimpleName)
        .collect(Collectors.joining(", ", "one of ", ", or a boxed primitive"));
  }
}
