package io.commprobe.cli;

import io.commprobe.Result;
import io.commprobe.cli.input.InputFile;
import io.commprobe.cli.input.PairTable;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Version;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Topology;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Diagnoses the links in a file. */
@Command(name = "diagnose", description = "Name the bad hosts and links in a file.")
final class DiagnoseCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "FILE",
      description = "A saved link test, or a table of latency or bandwidth between hosts.")
  Path file;

  @Mixin CriteriaOptions criteria;
  @Mixin TopologyOption topology;
  @Mixin Output output;

  @Override
  public Integer call() {
    output.checkWritable();
    Result input = InputFile.readLinks(file);
    LinkReport report;
    if (input instanceof PairTable.Links links) {
      report = diagnoseLinks(links, LinkCriteria.DEFAULT, Topology.NONE);
    } else if (input instanceof LinkReport saved) {
      report = diagnoseSavedTest(saved);
    } else {
      throw Checks.createBadInput(
          "the result in " + file, "a link test", "a " + input.getClass().getSimpleName());
    }
    output.writeResult(report);
    return report.findings().isEmpty() ? Main.OK : Main.FAULT_FOUND;
  }

  private LinkReport diagnoseLinks(
      PairTable.Links links, LinkCriteria defaultCriteria, Topology defaultTopology) {
    return LinkReport.diagnose(
        links.matrix(),
        links.conditions(),
        links.bytes(),
        criteria.applyTo(defaultCriteria),
        topology.readTopology(links.conditions().hosts()).orElse(defaultTopology));
  }

  private LinkReport diagnoseSavedTest(LinkReport saved) {
    boolean sameSettings =
        topology.file == null && criteria.applyTo(saved.criteria()).equals(saved.criteria());
    // The test itself knew more than its matrix holds, such as the results under load.
    boolean sameMethod = saved.conditions().commprobeVersion().equals(Version.CURRENT);
    if (sameSettings && (sameMethod || saved.matrix().isEmpty())) {
      return saved;
    }
    PairTable.Links links =
        saved
            .matrix()
            .map(matrix -> new PairTable.Links(matrix, saved.conditions(), saved.bytes()))
            .orElseThrow(
                () ->
                    Checks.createBadInput(
                        file + ", to be diagnosed with other options,",
                        "a link test with keepMatrix",
                        "one without"));
    LinkReport diagnosed = diagnoseLinks(links, saved.criteria(), saved.topology());
    return new LinkReport(
        saved.schedule(),
        saved.bytes(),
        diagnosed.findings(),
        diagnosed.tiers(),
        diagnosed.counts(),
        saved.rounds(),
        diagnosed.matrix(),
        saved.caveats(),
        saved.conditions(),
        diagnosed.criteria(),
        diagnosed.judged(),
        diagnosed.reason(),
        diagnosed.topology(),
        diagnosed.distantHosts(),
        saved.slurmNames());
  }
}
