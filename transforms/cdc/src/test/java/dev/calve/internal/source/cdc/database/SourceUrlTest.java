package dev.calve.internal.source.cdc.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.config.BadOptionException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceUrlTest {
  @TempDir Path folder;

  @Test
  void escapesAreDecodedAndPortsHaveDefaults() {
    assertThat(SourceUrl.parse("postgres://a%40b:p%2F+w@db.internal/my%20shop?sslmode=require"))
        .isEqualTo(
            new SourceUrl(
                "postgresql",
                "db.internal",
                5432,
                "my shop",
                Map.of("user", "a@b", "password", "p/+w", "sslmode", "require")));
    assertThat(SourceUrl.parse("jdbc:mysql://[::1]/shop?user=u"))
        .isEqualTo(new SourceUrl("mysql", "[::1]", 3306, "shop", Map.of("user", "u")));
  }

  @Test
  void loginMayFollowAPortInTheQuery() {
    assertThat(SourceUrl.parse("mysql://db:3307/shop?user=a@b"))
        .isEqualTo(new SourceUrl("mysql", "db", 3307, "shop", Map.of("user", "a@b")));
  }

  @Test
  void placeholderNeedsNoEscapesAndMayBeTheWholeUrl() throws IOException {
    Path secret = Files.writeString(folder.resolve("secret"), "a@b/c?%d");
    assertThat(SourceUrl.parse("mysql://u:${file:" + secret + "}@db/shop").parameters())
        .containsEntry("password", "a@b/c?%d");

    Path whole = Files.writeString(folder.resolve("url"), "mysql://u:p%40@db:1/shop\n");
    assertThat(SourceUrl.parse("${file:" + whole + "}"))
        .isEqualTo(new SourceUrl("mysql", "db", 1, "shop", Map.of("user", "u", "password", "p@")));
  }

  @Test
  void passwordIsNeverShown() {
    assertThat(SourceUrl.parse("mysql://u:hunter2@db/shop")).hasToString("mysql://db:3306/shop");
    for (String bad :
        List.of(
            "oracle://u:hunter2@db/shop", "mysql://u:hunter2@db", "mysql://u:hunter2%@db/shop")) {
      assertThatThrownBy(() -> SourceUrl.parse(bad))
          .isInstanceOf(BadOptionException.class)
          .hasMessageNotContaining("hunter2")
          .hasNoCause();
    }
  }
}
