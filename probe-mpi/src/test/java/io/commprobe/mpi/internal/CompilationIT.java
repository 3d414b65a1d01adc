package io.commprobe.mpi.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Caveat;
import io.commprobe.Probe;
import io.commprobe.ProbeOptions;
import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import io.commprobe.mpi.MpiProbe;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whether a result says that its timed loop was not compiled, on real MPI. */
class CompilationIT {
  @ParameterizedTest
  @CsvSource({
    "FOREIGN, -Xmixed, false",
    "FOREIGN, -XX:-UseCompiler, true",
    "BINDINGS, -Xmixed, false",
    "BINDINGS, -Xint, true"
  })
  void reportsAnInterpretedLoop(Jvm jvm, String jvmOption, boolean expected) {
    List<String> setting = List.of("env", "JAVA_TOOL_OPTIONS=" + jvmOption);
    Shell.Exit exit =
        Mpi.SHARED_MEMORY.run(2, setting, jvm.buildCommand("CompilationIT$Application"));
    assertThat(exit.status()).as(exit.err()).isZero();
    assertThat(exit.out()).contains("not compiled: " + expected).doesNotContain(": " + !expected);
  }

  static final class Application {
    private Application() {}

    public static void main(String[] args) {
      try (Probe probe = MpiProbe.start(ProbeOptions.builder().repetitions(50).build())) {
        boolean flagged = probe.between(0, 1).measure(1).caveats().contains(Caveat.NOT_COMPILED);
        System.out.println("not compiled: " + flagged);
      }
    }
  }
}
