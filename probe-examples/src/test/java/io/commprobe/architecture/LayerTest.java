package io.commprobe.architecture;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaFieldAccess.AccessType;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.cycle_detection.CycleDetector;
import com.tngtech.archunit.library.cycle_detection.Edge;
import io.commprobe.Communicator;
import io.commprobe.ProbeException;
import io.commprobe.internal.util.Log;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The dependency rules of docs/architecture.md, checked on the classes of all three modules. */
class LayerTest {
  private static final String INTERNAL = "io.commprobe.internal";
  private static final String MPI_INTERNAL = "io.commprobe.mpi.internal";

  /** The internal packages that each one uses directly. It may also use what those use. */
  private static final Map<String, String> LOWER_LAYERS =
      Map.ofEntries(
          Map.entry("util", ""),
          Map.entry("stats", "util"),
          Map.entry("fit", "stats"),
          Map.entry("transport", "stats"),
          Map.entry("diagnosis", "stats"),
          Map.entry("json", "stats"),
          Map.entry("protocol", "transport"),
          Map.entry("sampling", "protocol"),
          Map.entry("pair", "sampling fit"),
          Map.entry("group", "sampling fit"),
          Map.entry("linktest", "pair diagnosis group"),
          Map.entry("monitor", "linktest"),
          Map.entry("load", "linktest"),
          Map.entry("placement", "linktest"),
          Map.entry("render", "diagnosis"),
          Map.entry("root", "monitor load placement"));

  /** The public types whose factory methods call into an internal package. */
  private static final Map<String, String> ENTRY_POINTS =
      Map.of(
          "Probe",
          "root",
          "LinearFit",
          "fit",
          "CostModel",
          "fit",
          "GroupResult",
          "fit",
          "LinkReport",
          "diagnosis",
          "Placement",
          "placement");

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("io.commprobe");

  private static JavaClass getTopLevelClass(JavaClass type) {
    return type.getEnclosingClass().map(LayerTest::getTopLevelClass).orElse(type);
  }

  /** Returns the layer of an internal class, and the package name of any other. */
  private static String getLayer(JavaClass type) {
    String name = type.getBaseComponentType().getPackageName();
    return name.equals(INTERNAL) ? "root" : name.replace(INTERNAL + ".", "");
  }

  private static boolean isInternal(JavaClass type) {
    return type.getBaseComponentType().getPackageName().matches("io\\.commprobe.*\\.internal.*");
  }

  private static boolean isReachable(String from, String to) {
    return from.equals(to)
        || Stream.of(LOWER_LAYERS.getOrDefault(from, "").split(" "))
            .anyMatch(lower -> !lower.isEmpty() && isReachable(lower, to));
  }

  private static boolean isEntryPointCall(Dependency dependency) {
    return getLayer(dependency.getTargetClass())
        .equals(ENTRY_POINTS.get(getTopLevelClass(dependency.getOriginClass()).getSimpleName()));
  }

  private static Stream<Dependency> streamDependencies() {
    return CLASSES.stream()
        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
        .filter(dependency -> dependency.getTargetClass().getName().startsWith("io.commprobe."));
  }

  private static boolean isAllowed(Dependency dependency) {
    String from = getLayer(dependency.getOriginClass());
    String to = getLayer(dependency.getTargetClass());
    if (!isInternal(dependency.getTargetClass())) {
      boolean isBottomLayer = from.equals("util") || from.equals("stats");
      return !isBottomLayer
          || getTopLevelClass(dependency.getTargetClass()).isEquivalentTo(ProbeException.class);
    }
    if (LOWER_LAYERS.containsKey(from)) {
      return isReachable(from, to);
    }
    String allowed =
        switch (from.replace("io.commprobe.", "")) {
          case "examples" -> "";
          case "report" -> "util stats json render";
          case "testing" -> "util stats transport";
          case "mpi", "mpi.internal" -> "util transport protocol " + MPI_INTERNAL;
          case "cli", "cli.input" -> "util stats render " + MPI_INTERNAL;
          default -> "util stats";
        };
    return List.of(allowed.split(" ")).contains(to) || isEntryPointCall(dependency);
  }

  @Test
  void everyPackageUsesOnlyItsLowerLayers() {
    assertThat(CLASSES.stream().map(LayerTest::getLayer))
        .contains("util", "monitor", MPI_INTERNAL, "io.commprobe.cli");
    assertThat(streamDependencies().filter(dependency -> !isAllowed(dependency))).isEmpty();
  }

  /** The exception belongs to the lowest layer, and the facades to the highest. */
  private static String getCycleNode(JavaClass type) {
    return switch (getTopLevelClass(type).getName()) {
      case "io.commprobe.ProbeException" -> "util";
      case "io.commprobe.Probe" -> "root";
      case "io.commprobe.mpi.MpiProbe", "io.commprobe.mpi.OpenMpiProbe" -> MPI_INTERNAL;
      default -> getLayer(type);
    };
  }

  @Test
  void packagesFormNoCycle() {
    Set<Edge<String>> edges =
        streamDependencies()
            .filter(dependency -> !isEntryPointCall(dependency))
            .map(
                dependency ->
                    Edge.create(
                        getCycleNode(dependency.getOriginClass()),
                        getCycleNode(dependency.getTargetClass())))
            .filter(edge -> !edge.getOrigin().equals(edge.getTarget()))
            .collect(Collectors.toSet());
    Set<String> nodes = CLASSES.stream().map(LayerTest::getCycleNode).collect(Collectors.toSet());
    assertThat(CycleDetector.detectCycles(nodes, edges)).isEmpty();
  }

  @Test
  void noPublicSignatureHasAnInternalType() {
    Predicate<Set<JavaModifier>> isVisible =
        modifiers ->
            modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED);
    assertThat(
            CLASSES.stream()
                .filter(type -> !isInternal(type) && isVisible.test(type.getModifiers()))
                .filter(type -> isVisible.test(getTopLevelClass(type).getModifiers()))
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> isVisible.test(member.getModifiers()))
                .filter(
                    member ->
                        member.getAllInvolvedRawTypes().stream().anyMatch(LayerTest::isInternal))
                .map(JavaMember::getFullName))
        .isEmpty();
  }

  @Test
  void noInternalClassAssignsAFieldOfAnother() {
    assertThat(
            CLASSES.stream()
                .filter(type -> type.getPackageName().startsWith(INTERNAL))
                .flatMap(type -> type.getFieldAccessesFromSelf().stream())
                .filter(access -> access.getAccessType() == AccessType.SET)
                .filter(
                    access ->
                        !getTopLevelClass(access.getOriginOwner())
                            .equals(getTopLevelClass(access.getTargetOwner()))))
        .isEmpty();
  }

  @Test
  void statisticsFitsAndDiagnosisArePure() {
    noClasses()
        .that(resideInAnyPackage(INTERNAL + ".stats", INTERNAL + ".fit", INTERNAL + ".diagnosis"))
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Communicator.class, Log.class, Clock.class)
        .orShould()
        .dependOnClassesThat()
        .resideInAPackage("org.slf4j..")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Instant.class, "now")
        .check(CLASSES);
  }
}
