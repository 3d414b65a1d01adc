<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.commprobe</groupId>
    <artifactId>commprobe-parent</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>probe-mpi</artifactId>
  <name>probe-mpi</name>
  <description>Runs commprobe on MPI.</description>

  <dependencies>
    <dependency>
      <groupId>io.commprobe</groupId>
      <artifactId>probe-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <!-- Loaded on Java 17 to 21 only, to keep UCX from replacing the JVM's signal handlers. -->
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
      <version>5.19.1</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>${slf4j.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${project.basedir}/src/test/launch</root>
              </compileSourceRoots>
            </configuration>
          </execution>
          <execution>
            <!-- Maven may run on JDK 17, so a newer javac is forked for the multi-release part. -->
            <id>java22</id>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <skipMain>${no.foreign}</skipMain>
              <fork>true</fork>
              <executable>${found.jdk}/bin/javac</executable>
              <release>22</release>
              <multiReleaseOutput>true</multiReleaseOutput>
              <compileSourceRoots>
                <root>${project.basedir}/src/main/java22</root>
              </compileSourceRoots>
              <compilerArgs combine.children="append">
                <arg>-J-XX:VMOptionsFile=${root.dir}/.mvn/jvm.config</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Multi-Release>true</Multi-Release>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <skip>${no.bindings}</skip>
          <additionalOptions>
            <option>--module-path '${found.jar}' --add-modules ALL-MODULE-PATH</option>
          </additionalOptions>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.moditect</groupId>
        <artifactId>moditect-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
