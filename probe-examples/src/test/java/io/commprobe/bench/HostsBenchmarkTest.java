package io.commprobe.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.launch.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The script that counts false alarms, with a stub in place of scripts/testnet. */
class HostsBenchmarkTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aFailedLaunchIsNotCountedAsAFinding(int status, @TempDir Path root) throws IOException {
    Path benchmarks = Files.createDirectories(root.resolve("scripts/benchmarks"));
    for (String name : List.of("hosts", "common.sh")) {
      Files.copy(Path.of(Shell.getScriptPath("benchmarks/" + name)), benchmarks.resolve(name));
    }
    Path testnet = root.resolve("scripts/testnet");
    Files.writeString(
        testnet, "#!/bin/sh\ncase \"$*\" in *' links '*) exit " + status + ";; esac\n");
    assertThat(testnet.toFile().setExecutable(true)).isTrue();

    Shell.Exit exit = Shell.run(Map.of(), List.of("bash", benchmarks.resolve("hosts").toString()));

    assertThat(exit.status()).isEqualTo(3);
    assertThat(exit.err()).contains("the link test did not run (exit status " + status + ")");
    assertThat(exit.out()).doesNotContain("with a finding");
  }
}
