package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.Log;
import java.io.File;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimerTask;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Supervises the first send to each peer, in which MPI opens a connection.
 *
 * <ul>
 *   <li>Over libfabric, MPI_Isend retries until the peer calls MPI. A watchdog names the peer.
 *   <li>Linux fails a TCP connection attempt after two minutes, and Open MPI then aborts the job. A
 *       timer extends the attempts that the probe has caused.
 * </ul>
 */
final class FirstContacts {
  private static final long CONNECT_CHECK_MILLIS = 10_000;
  private static final int IPPROTO_TCP = 6;
  private static final int TCP_SYNCNT = 7;

  /** The kernel's maximum, which lasts about four hours. */
  private static final int SYN_RETRIES = 127;

  private final int rank;
  private final long timeoutNanos;
  private final @Nullable Consumer<String> onBlockedSend;
  private final boolean usesLibfabric = LibraryLocator.findMappedLibrary("libfabric").isPresent();
  private final BitSet contacted = new BitSet();
  private final Map<Integer, TimerTask> unanswered = new HashMap<>();

  /**
   * Takes a handler only in a process that does nothing but run the probe. There no rank is ever
   * outside MPI for long, and every socket is MPI's.
   */
  FirstContacts(int rank, long timeoutNanos, @Nullable Consumer<String> onBlockedSend) {
    this.rank = rank;
    this.timeoutNanos = timeoutNanos;
    this.onBlockedSend = onBlockedSend;
    if (onBlockedSend != null) {
      Watchdog.TIMER.schedule(
          new ConnectExtension(null), CONNECT_CHECK_MILLIS, CONNECT_CHECK_MILLIS);
    }
  }

  boolean isNew(int peer) {
    return peer >= 0 && !contacted.get(peer);
  }

  boolean canSendWithoutBlocking(int peer) {
    return !usesLibfabric || onBlockedSend != null || !isNew(peer);
  }

  /** Records a message from the peer, which shows that the connection exists. */
  void recordAnswer(int peer) {
    contacted.set(peer);
    TimerTask extension = unanswered.isEmpty() ? null : unanswered.remove(peer);
    if (extension != null) {
      extension.cancel();
    }
  }

  void startFirstSend(Transfer send, List<String> hosts) {
    Set<String> descriptorsBefore = onBlockedSend == null ? listDescriptors() : Set.of();
    String message =
        Formats.formatTimeout(
            Formats.formatRank(rank, hosts.get(rank)),
            Formats.formatRank(send.peer, hosts.get(send.peer)),
            timeoutNanos,
            "in the first MPI_Isend to it, which blocks until that rank accepts a connection");
    Watchdog watchdog = Watchdog.start(timeoutNanos, message, onBlockedSend);
    try {
      send.start();
    } finally {
      watchdog.cancel();
    }
    contacted.set(send.peer);
    Set<String> opened = onBlockedSend == null ? listDescriptors() : new HashSet<>();
    opened.removeAll(descriptorsBefore);
    if (!opened.isEmpty()) {
      TimerTask extension = new ConnectExtension(opened);
      unanswered.put(send.peer, extension);
      Watchdog.TIMER.schedule(extension, CONNECT_CHECK_MILLIS);
    }
  }

  /** Returns the open descriptors, without the one that lists them, which is closed by then. */
  private static Set<String> listDescriptors() {
    File[] files = new File("/proc/self/fd").listFiles();
    Set<String> descriptors = new HashSet<>();
    for (File file : files == null ? new File[0] : files) {
      if (file.exists()) {
        descriptors.add(file.getName());
      }
    }
    return descriptors;
  }

  private static final class ConnectExtension extends TimerTask {
    /** Null for all descriptors. */
    private final @Nullable Set<String> descriptors;

    ConnectExtension(@Nullable Set<String> descriptors) {
      this.descriptors = descriptors;
    }

    // The call fails harmlessly on a descriptor that is not a TCP socket.
    @Override
    public void run() {
      try {
        ByteBuffer retries = Libc.allocateStruct().putInt(0, SYN_RETRIES);
        for (String descriptor : descriptors == null ? listDescriptors() : descriptors) {
          int socket = Integer.parseInt(descriptor);
          Libc.call("setsockopt", socket, IPPROTO_TCP, TCP_SYNCNT, retries, Integer.BYTES);
        }
      } catch (ProbeException noNativeCalls) {
        Log.LOG.debug("TCP connection attempts keep the system's timeout", noNativeCalls);
      }
    }
  }
}
