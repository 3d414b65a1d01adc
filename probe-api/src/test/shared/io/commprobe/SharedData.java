package io.commprobe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** Locates other tools' measurements in {@code ../shared/data}, beside the repository. */
public final class SharedData {
  private static final Path DIRECTORY =
      Path.of(System.getProperty("root.dir", ".."), "..", "shared", "data");

  private SharedData() {}

  /**
   * Returns a file or directory of the data. If the data are missing, it skips the calling test, or
   * fails it if the environment has {@code CI=true}.
   */
  public static Path resolve(String relativePath) {
    boolean required = Boolean.parseBoolean(System.getenv("CI"));
    assumeTrue(required || Files.isDirectory(DIRECTORY), DIRECTORY + " is missing");
    assertThat(DIRECTORY).isDirectory();
    return DIRECTORY.resolve(relativePath);
  }
}
