package dev.calve.internal.sql.expression;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class InBytesTest {
  private static final List<String> TEXTS =
      List.of("", ",", "a", "@AZ[`az{", ",a,,b,", "Straße,İ,é", "a,b,c");

  @Test
  void changesCaseAsJavaDoes() {
    for (String text : TEXTS) {
      assertThat(call(Scalar.LOWER, text(text))).isEqualTo(text.toLowerCase(Locale.ROOT));
      assertThat(call(Scalar.UPPER, text(text))).isEqualTo(text.toUpperCase(Locale.ROOT));
    }
  }

  @Test
  void findsThePartsThatStringsHave() {
    for (String text : TEXTS) {
      for (String separator : List.of(",", "a", "é", ",,", "")) {
        for (long number = -2; number < 8; number++) {
          assertThat(call(Scalar.SPLIT_PART, text(text), text(separator), Constant.of(number)))
              .as("%s, %s, %d", text, separator, number)
              .isEqualTo(Text.part(text, separator, number));
        }
      }
    }
  }

  private static Constant text(String text) {
    return new Constant(Types.StringType.get(), text);
  }

  private static Object call(Scalar function, Expression... operands) {
    return ((Constant) Constant.fold(new Call(function, List.of(operands)))).value();
  }
}
