package io.commprobe;

import java.util.function.Consumer;

/** One link, ready to be measured. Sizes are in bytes, from 0 to 1 GiB. */
public interface PingPong {
  /** Measures 1 byte, and also times single round trips for the tail. */
  default Measurement latency() {
    return latency(1);
  }

  /** Measures one size, and in ping-pong mode also times single round trips for the tail. */
  Measurement latency(long bytes);

  /** Measures one size. */
  Measurement measure(long bytes);

  /** Measures the powers of two from 1 B to 4 MiB. */
  default SweepResult sweep() {
    long[] bytes = new long[23];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = 1L << i;
    }
    return sweep(bytes);
  }

  /** Measures up to 10,000 sizes, given in any order. */
  SweepResult sweep(long... bytes);

  /** Returns this link with another kind of traffic than ping-pong. */
  PingPong inMode(Mode mode);

  /** Returns this link with a listener that the pair's lower rank calls between timings. */
  PingPong onProgress(Consumer<Progress> listener);
}
