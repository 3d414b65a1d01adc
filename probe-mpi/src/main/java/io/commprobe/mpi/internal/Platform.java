package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.util.Optional;

/** What differs between a JVM that can call C and one that cannot. */
abstract class Platform {
  static final int PAGE_BYTES = 4096;
  private static final String FOREIGN_PLATFORM = "ForeignPlatform";

  @SuppressWarnings("ClassInitializationDeadlock") // its subclasses are only instantiated here
  static final Platform CURRENT = detectPlatform();

  private static Platform detectPlatform() {
    int release = Runtime.version().feature();
    if (release < 22) {
      return new BindingsPlatform("calling libmpi directly needs Java 22 or later, not " + release);
    }
    try {
      return createForeignPlatform();
    } catch (ProbeException unusable) {
      Throwable cause = unusable.getCause();
      return new BindingsPlatform(
          cause instanceof ClassNotFoundException
              ? "this probe-mpi lacks its Java 22 classes: build it with a JDK 22 or later, and"
                  + " keep META-INF/versions in a merged jar"
              : "calling libmpi directly needs Linux or macOS on a 64-bit JVM started with"
                  + " --enable-native-access=ALL-UNNAMED (or =io.commprobe.mpi): "
                  + cause);
    }
  }

  private static Platform createForeignPlatform() {
    try {
      return createInstance(FOREIGN_PLATFORM, Platform.class);
    } catch (ProbeException failure) {
      if (!(failure.getCause() instanceof ClassNotFoundException)) {
        throw failure;
      }
      VersionedClasses.defineAll(FOREIGN_PLATFORM);
      return createInstance(FOREIGN_PLATFORM, Platform.class);
    }
  }

  /** Instantiates a class of this package that some builds omit. */
  static <T> T createInstance(String name, Class<T> type) {
    try {
      Class<?> found = Class.forName(Platform.class.getPackageName() + "." + name);
      return type.cast(found.getDeclaredConstructor().newInstance());
    } catch (ReflectiveOperationException | LinkageError e) {
      boolean wrapper =
          e instanceof InvocationTargetException || e instanceof ExceptionInInitializerError;
      Throwable cause = wrapper && e.getCause() != null ? e.getCause() : e;
      throw new ProbeException(
          ProbeException.Kind.BAD_INPUT, "MPI cannot be reached: " + cause, cause);
    }
  }

  /** Rethrows what a method handle threw, whose target has no checked exceptions. */
  static RuntimeException convertToUnchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException known ? known : new IllegalStateException(thrown);
  }

  final boolean supportsForeignCalls() {
    return getLimitation().isEmpty();
  }

  /** Returns why C cannot be called, or an empty string. */
  abstract String getLimitation();

  /** Returns a page-aligned direct buffer, or throws {@link OutOfMemoryError}. */
  abstract ByteBuffer allocate(int bytes);

  abstract void free(ByteBuffer buffer);

  /** Loads this libmpi, or else the one that suits the launcher. A JVM only ever has one. */
  abstract Library load(Optional<String> library);

  /** Returns a transfer of the foreign path that calls no MPI, and completes at once or never. */
  Transfer newIdleTransfer(boolean sends, boolean completes) {
    throw new IllegalStateException(getLimitation());
  }

  /** Wraps a communicator of the loaded library. */
  abstract Channel wrapHandle(long handle, boolean fortran);

  /** Returns the way to call C, or throws a ProbeException if this JVM has none. */
  abstract Libc.Invoker getInvoker();
}
