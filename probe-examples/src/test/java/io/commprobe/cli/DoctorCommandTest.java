package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class DoctorCommandTest {
  @Test
  void selectsTwoRanksOfOneHost() {
    assertThat(DoctorCommand.findPairOnOneHost(List.of("a", "b", "b", "a")))
        .hasValue(List.of(1, 2));
    assertThat(DoctorCommand.findPairOnOneHost(List.of("a", "b"))).isEmpty();
  }

  @Test
  void anInvalidOptionIsBadInputAndNoFailedCheck() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();

    assertThat(Main.run(out, err, "doctor", "--timeout", "0")).isEqualTo(2);
    assertThat(out.toString()).isEmpty();
    assertThat(err.toString()).contains("--timeout");
  }
}
