package io.commprobe.mpi.internal;

import io.commprobe.testing.SimulatedNetwork;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulatedContractTest {
  @ParameterizedTest
  @ValueSource(ints = {2, 3, 5})
  void theSimulatedNetworkSatisfiesTheContract(int ranks) {
    SimulatedNetwork.builder(ranks)
        .build()
        .run(
            comm -> {
              Contract.check(comm, "simulated", "simulated network");
              return null;
            });
  }
}
