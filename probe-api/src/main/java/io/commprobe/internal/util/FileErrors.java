package io.commprobe.internal.util;

import io.commprobe.ProbeException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Error messages for file operations. */
public final class FileErrors {
  private FileErrors() {}

  /** Returns the exception for a file that could not be read, or whose content was rejected. */
  public static ProbeException createReadError(Path file, Exception cause) {
    String reason = cause instanceof IOException e ? describeCause(e) : cause.getMessage();
    return new ProbeException(
        ProbeException.Kind.BAD_INPUT, "cannot read " + file + ": " + reason, cause);
  }

  /** Returns why a file could not be used, without its name. */
  public static String describeCause(IOException e) {
    if (e instanceof NoSuchFileException) {
      return "no such file or directory";
    }
    if (e instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (e instanceof CharacterCodingException) {
      return "it is not UTF-8 text";
    }
    String reason = e instanceof FileSystemException f ? f.getReason() : e.getMessage();
    return reason == null ? e.getClass().getSimpleName() : reason;
  }
}
