package io.commprobe.internal.util;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.WRITE;

import io.commprobe.ProbeException;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Replaces a file in one step, so that a reader sees the old content or all of the new. Symbolic
 * links and permissions are kept. A device or a pipe cannot be replaced, so it is written to.
 */
public final class AtomicFile {
  private static final int MAX_SYMBOLIC_LINKS = 40;

  /** Text that is streamed to a writer. */
  @FunctionalInterface
  public interface Content {
    /** Writes all of the text, and leaves {@code out} open. */
    void writeTo(Writer out) throws IOException;
  }

  private AtomicFile() {}

  /** Throws {@code BAD_INPUT} unless the file could be written now. Changes nothing. */
  public static void checkWritable(Path file) {
    try {
      rejectUnwritable(file);
      if (!isDeviceOrPipe(file)) {
        Path target = followLinks(file);
        Files.delete(createTemporarySibling(target));
        if (!Files.notExists(target)) {
          Files.size(target); // Throws if the file name is invalid, such as too long.
        }
      }
    } catch (IOException e) {
      throw createWriteError(ProbeException.Kind.BAD_INPUT, file, e);
    }
  }

  /** Writes the file in UTF-8, or throws {@code FAILED} and leaves it as it was. */
  public static void write(Path file, Content content) {
    try {
      rejectUnwritable(file);
      if (isDeviceOrPipe(file)) {
        try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
          writeUtf8(content, out);
        }
      } else {
        replaceFile(followLinks(file), content);
      }
    } catch (IOException e) {
      throw createWriteError(ProbeException.Kind.FAILED, file, e);
    }
  }

  private static void replaceFile(Path target, Content content) throws IOException {
    Path temporaryFile = createTemporarySibling(target);
    try {
      try (FileChannel channel = FileChannel.open(temporaryFile, WRITE)) {
        PosixFileAttributeView targetAttributes =
            Files.getFileAttributeView(target, PosixFileAttributeView.class);
        if (targetAttributes != null && Files.exists(target)) {
          Files.setPosixFilePermissions(
              temporaryFile, targetAttributes.readAttributes().permissions());
        }
        writeUtf8(content, Channels.newOutputStream(channel));
        channel.force(false);
      }
      Files.move(temporaryFile, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporaryFile);
    }
  }

  private static void writeUtf8(Content content, OutputStream out) throws IOException {
    Writer writer = new BufferedWriter(new OutputStreamWriter(out, UTF_8), 1 << 16);
    content.writeTo(writer);
    writer.flush();
  }

  private static void rejectUnwritable(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new IOException("it is a directory");
    }
    if (Files.exists(file) && !Files.isWritable(file)) {
      throw new AccessDeniedException(file.toString());
    }
  }

  // /dev/stdout may resolve to a job's log file, which must be appended to and not replaced.
  private static boolean isDeviceOrPipe(Path file) {
    Path path = file.toAbsolutePath().normalize();
    return path.startsWith("/dev/stdout")
        || path.startsWith("/dev/stderr")
        || path.startsWith("/dev/fd")
        || (Files.exists(file) && !Files.isRegularFile(file));
  }

  private static Path followLinks(Path file) throws IOException {
    Path target = file.toAbsolutePath();
    for (int links = 0; Files.isSymbolicLink(target); links++) {
      if (links == MAX_SYMBOLIC_LINKS) {
        throw new IOException("too many levels of symbolic links");
      }
      target = target.resolveSibling(Files.readSymbolicLink(target));
    }
    return target;
  }

  // Files.createTempFile would ignore the umask and leave a file that only its owner can read.
  private static Path createTemporarySibling(Path target) throws IOException {
    String unique = Long.toHexString(ThreadLocalRandom.current().nextLong());
    return Files.createFile(target.resolveSibling(".commprobe-" + unique + ".tmp"));
  }

  private static ProbeException createWriteError(
      ProbeException.Kind kind, Path file, IOException e) {
    return new ProbeException(kind, "cannot write " + file + ": " + FileErrors.describeCause(e), e);
  }
}
