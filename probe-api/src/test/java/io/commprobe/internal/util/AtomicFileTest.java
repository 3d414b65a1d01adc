package io.commprobe.internal.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileTest {
  @TempDir Path directory;

  @Test
  void aFailedWriteLeavesTheOldFileAndNothingElse() throws IOException {
    Path file = Files.writeString(directory.resolve("a"), "old");
    AtomicFile.Content failing =
        out -> {
          out.write("new".repeat(100_000));
          throw new IOException("disk full");
        };
    assertThatThrownBy(() -> AtomicFile.write(file, failing))
        .hasMessage("cannot write " + file + ": disk full");
    assertThat(file).hasContent("old");
    assertThat(directory.toFile().list()).containsExactly("a");
  }

  @Test
  void linksAndPermissionsAreKept() throws IOException {
    Path file = Files.writeString(directory.resolve("a"), "old");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-rw----"));
    Path link = Files.createSymbolicLink(directory.resolve("latest"), Path.of("a"));
    AtomicFile.write(link, out -> out.write("new"));
    assertThat(link).isSymbolicLink();
    assertThat(file).hasContent("new");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-rw----");
  }

  @Test
  void aNewFileGetsTheUsualPermissions() throws IOException {
    AtomicFile.write(directory.resolve("a"), out -> out.write("new"));
    assertThat(Files.getPosixFilePermissions(directory.resolve("a")))
        .isEqualTo(Files.getPosixFilePermissions(Files.createFile(directory.resolve("b"))));
  }

  @Test
  void whatCannotBeAFileFailsTheCheck() throws IOException {
    Path loop = Files.createSymbolicLink(directory.resolve("loop"), Path.of("loop"));
    assertThatThrownBy(() -> AtomicFile.checkWritable(directory))
        .hasMessageContaining("it is a directory");
    assertThatThrownBy(() -> AtomicFile.checkWritable(loop)).hasMessageContaining("symbolic links");
    assertThatThrownBy(() -> AtomicFile.checkWritable(directory.resolve("x".repeat(300))))
        .hasMessageContaining("too long");
  }
}
