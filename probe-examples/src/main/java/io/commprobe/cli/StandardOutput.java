package io.commprobe.cli;

import io.commprobe.ProbeException;
import io.commprobe.internal.util.FileErrors;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;

/** Reports a failed write as a {@link ProbeException}, which a PrintWriter does not suppress. */
final class StandardOutput extends OutputStream {
  private static final String PREFIX = "cannot write to standard output: ";

  private final OutputStream out;

  StandardOutput(OutputStream out) {
    this.out = out;
  }

  /** Returns whether the reader closed the pipe, as {@code head} does. */
  static boolean isClosedPipe(Throwable failure) {
    return (PREFIX + "Broken pipe").equals(failure.getMessage());
  }

  /** Returns whether {@code file} is a name of standard output, such as {@code /dev/stdout}. */
  static boolean isAlias(Path file) {
    return file.toString().matches("/dev/stdout|/(dev|proc/self)/fd/1");
  }

  static ProbeException createFailure(IOException e) {
    return new ProbeException(ProbeException.Kind.FAILED, PREFIX + FileErrors.describeCause(e), e);
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    try {
      out.write(bytes, offset, length);
      out.flush();
    } catch (IOException e) {
      throw createFailure(e);
    }
  }
}
