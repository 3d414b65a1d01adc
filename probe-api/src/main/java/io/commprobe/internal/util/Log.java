package io.commprobe.internal.util;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The library's logger, in a class of its own so that SLF4J starts only at the first message. */
public final class Log {
  public static final Logger LOG = LoggerFactory.getLogger("io.commprobe");

  private Log() {}
}
