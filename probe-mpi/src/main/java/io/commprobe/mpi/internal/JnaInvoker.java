package io.commprobe.mpi.internal;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.commprobe.ProbeException;
import java.io.File;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * Calls C through JNA, on a JVM without java.lang.foreign. No measured call goes through it.
 *
 * <p>It may have to start while UCX holds SIGSEGV, so it avoids JNA's NativeLibrary. That class
 * appends null to strings, which raises SIGSEGV once the JIT has compiled StringBuilder. It also
 * runs ldconfig.
 */
final class JnaInvoker implements Libc.Invoker {
  private static final String UNPACK_DIRECTORY = "jna.tmpdir";
  private static final int DEFAULT_OPEN_FLAGS = -1;

  private final Method findSymbol = getNativeMethod("findSymbol", long.class, String.class);
  private final long processHandle;

  // JNA unpacks its native stub below the home directory, which a compute node may not have.
  JnaInvoker() {
    boolean redirect =
        System.getProperty(UNPACK_DIRECTORY) == null
            && !new File(System.getProperty("user.home")).canWrite();
    if (redirect) {
      System.setProperty(UNPACK_DIRECTORY, System.getProperty("java.io.tmpdir"));
    }
    try {
      Method open = getNativeMethod("open", String.class, int.class);
      processHandle = invokeStatic(open, null, DEFAULT_OPEN_FLAGS);
    } finally {
      if (redirect) {
        System.clearProperty(UNPACK_DIRECTORY);
      }
    }
  }

  private static Method getNativeMethod(String name, Class<?>... parameterTypes) {
    try {
      Method method = Native.class.getDeclaredMethod(name, parameterTypes);
      method.setAccessible(true);
      return method;
    } catch (NoSuchMethodException | InaccessibleObjectException e) {
      throw new LinkageError("cannot access com.sun.jna.Native." + name, e);
    }
  }

  private static long invokeStatic(Method method, @Nullable Object first, Object second) {
    try {
      return (Long) method.invoke(null, first, second);
    } catch (ReflectiveOperationException e) {
      throw new ProbeException(ProbeException.Kind.FAILED, "JNA failed: " + e.getCause(), e);
    }
  }

  @Override
  public long findLibcFunction(String name) {
    return invokeStatic(findSymbol, processHandle, name);
  }

  @Override
  public long callFunction(long address, Object... arguments) {
    Object[] widened = arguments.clone();
    for (int i = 0; i < widened.length; i++) {
      if (widened[i] instanceof Number number) {
        widened[i] = number.longValue();
      }
    }
    return Function.getFunction(new Pointer(address)).invokeLong(widened);
  }

  @Override
  public String readString(long address) {
    return address == 0 ? "" : new Pointer(address).getString(0);
  }
}
