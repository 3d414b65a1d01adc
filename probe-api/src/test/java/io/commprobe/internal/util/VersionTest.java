package io.commprobe.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;

class VersionTest {
  @Test
  void currentVersionEqualsTheMavenVersion() throws Exception {
    Document pom =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(Path.of(System.getProperty("root.dir"), "pom.xml").toFile());
    assertThat(XPathFactory.newInstance().newXPath().evaluate("/project/version", pom))
        .isEqualTo(Version.CURRENT);
  }
}
