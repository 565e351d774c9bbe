package dev.calve.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.fixtures.Duck;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** PARSE_URL, which DuckDB lacks. */
class UrlsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://me:pw@shop.example:8443/a%20b/c?q=1&r=%2F#top",
        "http://shop.example",
        "http://shop.example?q#",
        "http://[::1]:80/",
        "//shop.example/a@b:c",
        "/a?next=http://other.example/",
        "shop.example/a",
        "file:///tmp/a"
      })
  void partsAreThoseOfJavasUri(String url) {
    URI uri = URI.create(url);
    String parts =
        Stream.of("PROTOCOL", "USERINFO", "HOST", "PORT", "AUTHORITY", "PATH", "QUERY", "REF")
            .map(part -> "PARSE_URL(url, '%s') AS a_%s".formatted(part, part))
            .collect(Collectors.joining(", "));

    assertThat(select(parts, url))
        .isEqualTo(
            Duck.text(
                Arrays.asList(
                    uri.getScheme(),
                    uri.getRawUserInfo(),
                    uri.getHost(),
                    uri.getPort() < 0 ? null : String.valueOf(uri.getPort()),
                    uri.getRawAuthority(),
                    uri.getRawPath(),
                    uri.getRawQuery(),
                    uri.getRawFragment())));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          'host' ; https://my_shop.example/a b|c?q={x} ; 'my_shop.example'
          'FILE' ; https://shop.example/a b?q=%#c ; '/a b?q=%'
          'QUERY', 'q' ; /?qq=1&aq=2&q=a%20b=c&q=4 ; 'a%20b=c'
          'QUERY', 'q' ; /?a&&q ; ''
          'QUERY', 'q' ; /?Q=1#q=2 ; null
          'QUERY', 'a&q' ; /?a&q=1 ; null
          'QUERY', url ; /a ; null
          """)
  void anyTextHasParts(String arguments, String url, String expected) {
    assertThat(select("PARSE_URL(url, " + arguments + ") AS v", url)).isEqualTo(expected);
  }

  private static String select(String columns, String url) {
    return Queries.select(
            "SELECT " + columns + " FROM events", "url:string", List.of("{'url':'" + url + "'}"))
        .get(0);
  }
}
