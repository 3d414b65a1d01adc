package io.commprobe.internal.json;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.report.Results;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SavedKindsTest {
  /** A new kind of result fails this test until a saved file of it guards its format. */
  @ParameterizedTest
  @CsvSource({
    "1, MEASUREMENT SWEEP LINKS",
    "2, MEASUREMENT SWEEP LINKS MONITOR GROUP OPERATIONS",
    "3,"
  })
  void eachVersionHasAFileOfEachOfItsKinds(int version, String names) throws Exception {
    ResultKind[] expected =
        names == null
            ? ResultKind.values()
            : Arrays.stream(names.split(" ", -1))
                .map(ResultKind::valueOf)
                .toArray(ResultKind[]::new);
    Path directory = Path.of(getClass().getResource("/io/commprobe/report/v" + version).toURI());
    try (Stream<Path> files = Files.list(directory)) {
      assertThat(files.map(Results::load).map(ResultKind::of)).containsOnly(expected);
    }
  }
}
