package io.commprobe.internal.util;

/** The version of this library. */
public final class Version {
  /** Equals the Maven version. A constant, so that the first measurement reads no resource. */
  public static final String CURRENT = "0.3.0";

  private Version() {}
}
