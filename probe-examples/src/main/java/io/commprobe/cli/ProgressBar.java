package io.commprobe.cli;

import io.commprobe.Progress;
import io.commprobe.mpi.internal.LauncherEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** A progress bar on standard error, shown only if that stream reaches a terminal. */
final class ProgressBar implements Consumer<Progress>, AutoCloseable {
  private static final int WIDTH = 30;
  private static final String CLEAR = "\r\033[K";

  private final boolean visible = reachesTerminal();
  private final String unit;
  private final boolean showRemainingTime;
  private boolean drawn = false;

  /** {@code showRemainingTime} is for steps of equal duration, which allow an estimate. */
  ProgressBar(String unit, boolean showRemainingTime) {
    this.unit = unit;
    this.showRemainingTime = showRemainingTime;
  }

  // Under a launcher this process's standard error is a pipe, so check the launcher's.
  private static boolean reachesTerminal() {
    String target = readStandardErrorTarget(ProcessHandle.current());
    if (target.startsWith("pipe:")) {
      target =
          LauncherEnvironment.findLauncher().map(ProgressBar::readStandardErrorTarget).orElse("");
    }
    return target.startsWith("/dev/pts/") || target.startsWith("/dev/tty");
  }

  private static String readStandardErrorTarget(ProcessHandle process) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/fd/2")).toString();
    } catch (IOException unreadable) {
      return "";
    }
  }

  @Override
  public void accept(Progress progress) {
    if (!visible) {
      return;
    }
    int filled = (int) (WIDTH * progress.done() / progress.total());
    String text =
        ("[" + "#".repeat(filled) + " ".repeat(WIDTH - filled) + "] ")
            + (progress.done() + "/" + progress.total() + " " + unit)
            + (showRemainingTime ? ", " + progress.remaining().toSeconds() + " s left" : "");
    System.err.print(CLEAR + text);
    drawn = true;
    if (progress.done() == progress.total()) {
      close(); // now, since a launcher may forward standard output before standard error
    }
  }

  @Override
  public void close() {
    if (drawn) {
      drawn = false;
      System.err.print(CLEAR);
    }
  }
}
