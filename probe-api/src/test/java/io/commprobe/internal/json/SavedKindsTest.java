package io.commprobe.internal.json;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SavedKindsTest {
  private static ResultKind readKind(Path file) {
    try (Reader in = Files.newBufferedReader(file)) {
      return ResultKind.of(Envelope.read(in));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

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
      assertThat(files.map(SavedKindsTest::readKind)).containsOnly(expected);
    }
  }
}
