package io.commprobe.mpi.internal;

import io.commprobe.internal.util.Log;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Defines this package's Java 22 classes when the class loader cannot find them. That happens in a
 * shaded jar: merging drops the manifest's Multi-Release entry, and relocation rewrites the classes
 * under META-INF/versions but may leave their paths as they were.
 */
final class VersionedClasses {
  private static final String VERSION_DIRECTORY = "META-INF/versions/22/";

  private record ClassFile(String simpleName, ByteBuffer bytes) {}

  private VersionedClasses() {}

  /**
   * Defines the class {@code simpleName} and all others in its directory of this jar, if it is
   * there.
   */
  static void defineAll(String simpleName) {
    CodeSource source = VersionedClasses.class.getProtectionDomain().getCodeSource();
    if (source == null) {
      return;
    }
    try (ZipFile jar = new ZipFile(new File(source.getLocation().toURI()))) {
      List<ClassFile> classFiles = readClassFiles(jar, simpleName + ".class");
      // A class can be defined only after its superclass.
      while (classFiles.removeIf(VersionedClasses::tryDefine)) {
        // Repeat for the classes that are left.
      }
    } catch (IOException | URISyntaxException | IllegalArgumentException notAJar) {
      Log.LOG.debug("cannot read {}", source.getLocation(), notAJar);
    }
  }

  private static List<ClassFile> readClassFiles(ZipFile jar, String fileName) throws IOException {
    List<? extends ZipEntry> entries = Collections.list(jar.entries());
    String directory = null;
    for (ZipEntry entry : entries) {
      String name = entry.getName();
      if (name.startsWith(VERSION_DIRECTORY) && name.endsWith("/internal/" + fileName)) {
        directory = name.substring(0, name.length() - fileName.length());
      }
    }
    List<ClassFile> classFiles = new ArrayList<>();
    for (ZipEntry entry : entries) {
      String name = entry.getName();
      if (directory != null && name.startsWith(directory) && name.endsWith(".class")) {
        try (InputStream in = jar.getInputStream(entry)) {
          String simpleName = name.substring(directory.length(), name.lastIndexOf('.'));
          classFiles.add(new ClassFile(simpleName, ByteBuffer.wrap(in.readAllBytes())));
        }
      }
    }
    return classFiles;
  }

  private static boolean tryDefine(ClassFile file) {
    try {
      MethodHandles.lookup().defineClass(file.bytes().array());
      return true;
    } catch (IllegalAccessException | NoClassDefFoundError dependencyMissing) {
      // If only linking failed, the class is defined, and the JVM links it at its first use.
      return isDefined(file.simpleName());
    }
  }

  private static boolean isDefined(String simpleName) {
    Class<?> sibling = VersionedClasses.class;
    try {
      Class.forName(sibling.getPackageName() + "." + simpleName, false, sibling.getClassLoader());
      return true;
    } catch (ClassNotFoundException undefined) {
      return false;
    }
  }
}
