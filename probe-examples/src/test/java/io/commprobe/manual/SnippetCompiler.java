package io.commprobe.manual;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * Compiles the Java blocks of Markdown files. A block with a public class is compiled as it is. Any
 * other block is the body of a method, which sees the public packages and {@link #CONTEXT}.
 */
final class SnippetCompiler {
  private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^ *```java\n(.*?)^ *```");
  private static final Pattern PUBLIC_CLASS =
      Pattern.compile("(?m)^public (?:final )?class (\\w+)");
  private static final Pattern USES_BINDINGS =
      Pattern.compile("\\b(MPI\\.|Intracomm|OpenMpiProbe)");
  private static final boolean HAS_BINDINGS =
      SnippetCompiler.class.getResource("/mpi/MPI.class") != null;

  private static final String IMPORTS =
      Stream.of(
              "io.commprobe",
              "io.commprobe.group",
              "io.commprobe.links",
              "io.commprobe.monitor",
              "io.commprobe.mpi",
              "io.commprobe.placement",
              "io.commprobe.report",
              "io.commprobe.testing",
              "java.nio.file",
              "java.time",
              "java.util",
              "java.util.stream")
          .map(name -> "import " + name + ".*;")
          .collect(Collectors.joining(" "));
  private static final String BINDINGS_IMPORTS = "import mpi.MPI; import mpi.Intracomm;";

  /** What a snippet may use without declaring it: parts of an application, and earlier results. */
  private static final String CONTEXT =
      """
      Probe probe; SweepResult sweep; LinkReport report; LinkMonitor monitor; GroupOptions options;
      org.slf4j.Logger log; double[] grid; String exchangeName;
      int rank, leftRank, rightRank, round, stepCount;
      void advance() {} void exchangeHalos() {} void updateGrid() {}
      void exchangeWithSendRecv() {} void exchangeNonBlocking() {}
      """;

  /** A Java block, and the file and line number of its first line. */
  record Snippet(Path file, long firstLine, String code) {}

  /** The source file of a snippet, in which the snippet starts on the first line. */
  private static final class Source extends SimpleJavaFileObject {
    private final Snippet snippet;
    private final String content;

    Source(Snippet snippet, String className, String content) {
      super(Path.of(className + ".java").toUri(), Kind.SOURCE);
      this.snippet = snippet;
      this.content = content;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return content;
    }
  }

  private SnippetCompiler() {}

  static List<Snippet> readSnippets(Path file) throws IOException {
    String text = Files.readString(file);
    return JAVA_BLOCK
        .matcher(text)
        .results()
        .map(
            block ->
                new Snippet(
                    file, text.substring(0, block.start(1)).lines().count() + 1, block.group(1)))
        .toList();
  }

  /** Returns each compiler error with its line. Without mpi.jar it omits snippets that need it. */
  static List<String> findErrors(List<Snippet> snippets, Path outputDirectory) throws IOException {
    List<Source> sources = new ArrayList<>();
    for (Snippet snippet : snippets) {
      if (HAS_BINDINGS || !USES_BINDINGS.matcher(snippet.code()).find()) {
        sources.add(createSource(snippet, "snippet" + sources.size()));
      }
    }
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    List<String> options =
        List.of(
            "--release",
            "17",
            "-proc:none",
            "-d",
            outputDirectory.toString(),
            "-cp",
            System.getProperty("java.class.path"));
    try (StandardJavaFileManager files =
        compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
      compiler.getTask(null, files, diagnostics, options, null, sources).call();
    }
    return diagnostics.getDiagnostics().stream()
        .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
        .map(SnippetCompiler::formatError)
        .toList();
  }

  private static Source createSource(Snippet snippet, String packageName) {
    String header = "package " + packageName + "; ";
    Matcher publicClass = PUBLIC_CLASS.matcher(snippet.code());
    if (publicClass.find()) {
      return new Source(snippet, packageName + "/" + publicClass.group(1), header + snippet.code());
    }
    return new Source(
        snippet,
        packageName + "/Fragment",
        (header + IMPORTS + (HAS_BINDINGS ? BINDINGS_IMPORTS : ""))
            + ("class Fragment { void run(String[] args) throws Exception { "
                + snippet.code()
                + "}\n")
            + (CONTEXT + (HAS_BINDINGS ? "Intracomm comm; }" : "}")));
  }

  private static String formatError(Diagnostic<? extends JavaFileObject> error) {
    Snippet snippet = ((Source) error.getSource()).snippet;
    long line = snippet.firstLine() + error.getLineNumber() - 1;
    return snippet.file().getFileName()
        + ":"
        + line
        + ": "
        + error.getMessage(Locale.ROOT).replaceAll("\\s+", " ");
  }
}
