package dev.checkgate;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.checkgate.check.Timeline;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.checkgate");

  @ParameterizedTest(name = "{0} uses only {1}")
  @CsvSource({
    "core, core",
    "check, check",
    "io, check",
    "tls, tls",
    "dns, io",
    "quota, io",
    "protocol, check",
    "blocking, check io protocol",
    "transport, check io tls protocol",
    "group, check",
    "cache, check io protocol",
    "route, check protocol blocking group cache",
    "server, check io protocol route",
    "telemetry, check io protocol blocking group cache quota route server",
    "status, check group server telemetry",
    "tools, check io tls protocol transport",
    "settings, check io tls quota protocol blocking transport group route server telemetry",
    "wiring, check io dns tls quota protocol blocking transport group cache route server telemetry status settings",
    "warmup, check io tls protocol transport route server telemetry settings wiring tools",
    "lifecycle, check io tls transport route server telemetry settings wiring warmup",
    "cli, server telemetry settings wiring warmup lifecycle tools",
  })
  void packagesPointOneWay(String from, String allowed) {
    String[] packages =
        Stream.of((from + " core " + allowed).split(" "))
            .map(name -> "dev.checkgate." + name + "..")
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage("dev.checkgate." + from + "..")
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.checkgate..").and(not(resideInAnyPackage(packages))))
        .check(CLASSES);
  }

  @Test
  void theTimelineIsReadOnlyForReports() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..check", "..server", "..telemetry", "..status")
        .and()
        .doNotHaveSimpleName("Envelope")
        .should()
        .callMethodWhere(
            DescribedPredicate.describe(
                "reads a timeline",
                call ->
                    call.getTargetOwner().isEquivalentTo(Timeline.class)
                        && call.getName().matches(".*Nanos|lastValidator|cacheUse")))
        .check(CLASSES);
  }

  @Test
  void noPackageIsInACycle() {
    slices().matching("dev.checkgate.(*)").should().beFreeOfCycles().check(CLASSES);
  }
}
