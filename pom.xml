<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.commprobe</groupId>
  <artifactId>commprobe-parent</artifactId>
  <version>0.3.0</version>
  <packaging>pom</packaging>
  <name>commprobe</name>
  <description>Measures latency and bandwidth between the ranks of a running MPI job.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <modules>
    <module>probe-api</module>
    <module>probe-mpi</module>
    <module>probe-examples</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2027-01-04T00:00:00Z</project.build.outputTimestamp>
    <root.dir>${maven.multiModuleProjectDirectory}</root.dir>
    <slf4j.version>2.0.17</slf4j.version>
    <errorprone.flags>-Xplugin:ErrorProne -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.commprobe -XepOpt:NullAway:ExcludedFieldAnnotations=picocli.CommandLine.Spec,picocli.CommandLine.Mixin,picocli.CommandLine.Parameters</errorprone.flags>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.4</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.mockito</groupId>
      <artifactId>mockito-core</artifactId>
      <version>5.20.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
          <configuration>
            <excludes>
              <exclude>${bindings.sources}</exclude>
            </excludes>
            <testExcludes>
              <exclude>${bindings.sources}</exclude>
            </testExcludes>
            <!-- Plain concatenation: linking each call site costs a cold JVM milliseconds. -->
            <compilerArgs>
              <arg>-XDstringConcat=inline</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <forkedProcessTimeoutInSeconds>900</forkedProcessTimeoutInSeconds>
            <systemPropertyVariables>
              <root.dir>${root.dir}</root.dir>
            </systemPropertyVariables>
            <properties>
              <configurationParameters>
                jqwik.database=
                jqwik.reporting.onlyfailures=true
              </configurationParameters>
            </properties>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <forkedProcessTimeoutInSeconds>840</forkedProcessTimeoutInSeconds>
            <systemPropertyVariables>
              <root.dir>${root.dir}</root.dir>
            </systemPropertyVariables>
          </configuration>
          <executions>
            <execution>
              <goals>
                <goal>integration-test</goal>
                <goal>verify</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
          <configuration>
            <forceCreation>true</forceCreation>
            <!-- Open MPI's classes are compiled against, never shipped. -->
            <excludes>
              <exclude>mpi/**</exclude>
            </excludes>
          </configuration>
        </plugin>
        <plugin>
          <!-- Adds src/main/module/module-info.java, which javac could not compile without mpi.jar. -->
          <groupId>org.moditect</groupId>
          <artifactId>moditect-maven-plugin</artifactId>
          <version>1.3.0.Final</version>
          <executions>
            <execution>
              <phase>package</phase>
              <goals>
                <goal>add-module-info</goal>
              </goals>
              <configuration>
                <overwriteExistingFiles>true</overwriteExistingFiles>
                <failOnWarning>false</failOnWarning>
                <module>
                  <moduleInfoFile>${project.basedir}/src/main/module/module-info.java</moduleInfoFile>
                </module>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-source-plugin</artifactId>
          <version>3.3.1</version>
          <executions>
            <execution>
              <goals>
                <goal>jar-no-fork</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.11.3</version>
          <configuration>
            <excludePackageNames>*.internal:*.internal.*</excludePackageNames>
            <doclint>all,-missing</doclint>
            <quiet>true</quiet>
            <notimestamp>true</notimestamp>
            <detectOfflineLinks>false</detectOfflineLinks>
          </configuration>
          <executions>
            <execution>
              <goals>
                <goal>jar</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <!-- No repository has mpi.jar, so it cannot be a dependency. This step finds it and a
               JDK 22+, puts its classes where the compiler sees them, and says what is missing. -->
          <artifactId>maven-antrun-plugin</artifactId>
          <version>3.1.0</version>
          <executions>
            <execution>
              <id>locate</id>
              <phase>initialize</phase>
              <goals>
                <goal>run</goal>
              </goals>
              <configuration>
                <exportAntProperties>true</exportAntProperties>
                <target>
                  <exec executable="bash" dir="${root.dir}" outputproperty="found.jar">
                    <arg line="-c 'scripts/lib/locate mpi-jar || true'"/>
                  </exec>
                  <exec executable="bash" dir="${root.dir}" outputproperty="found.jdk">
                    <arg line="-c 'scripts/lib/locate jdk 22 || true'"/>
                  </exec>
                  <condition property="no.bindings" else="false">
                    <equals arg1="${found.jar}" arg2=""/>
                  </condition>
                  <condition property="no.foreign" else="false">
                    <equals arg1="${found.jdk}" arg2=""/>
                  </condition>
                  <condition property="bindings.sources" value="**/*OpenMpi*" else="none">
                    <istrue value="${no.bindings}"/>
                  </condition>
                  <echo xmlns:if="ant:if" if:true="${no.bindings}" level="warning"
                      message="Left out: the path over Open MPI's Java bindings, and probe-mpi's Javadoc. No mpi.jar was found; run scripts/setup or set COMMPROBE_MPI_JAR."/>
                  <echo xmlns:if="ant:if" if:true="${no.foreign}" level="warning"
                      message="Left out: the java.lang.foreign path. No JDK 22 or later was found; run scripts/setup or set COMMPROBE_JAVA_HOME."/>
                  <fail message="CI needs both MPI paths.">
                    <condition>
                      <and>
                        <istrue value="${env.CI}"/>
                        <or>
                          <istrue value="${no.bindings}"/>
                          <istrue value="${no.foreign}"/>
                        </or>
                      </and>
                    </condition>
                  </fail>
                  <unzip xmlns:unless="ant:unless" unless:true="${no.bindings}" src="${found.jar}"
                      dest="${project.build.outputDirectory}" overwrite="false">
                    <patternset includes="mpi/*.class"/>
                  </unzip>
                </target>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.5.0</version>
          <configuration>
            <java>
              <includes>
                <include>src/**/*.java</include>
              </includes>
              <googleJavaFormat>
                <version>1.28.0</version>
              </googleJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <id>lint</id>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-checkstyle-plugin</artifactId>
            <version>3.6.0</version>
            <dependencies>
              <dependency>
                <groupId>com.puppycrawl.tools</groupId>
                <artifactId>checkstyle</artifactId>
                <version>12.3.1</version>
              </dependency>
            </dependencies>
            <configuration>
              <configLocation>${root.dir}/.mvn/checkstyle.xml</configLocation>
              <sourceDirectories>
                <directory>${project.basedir}/src</directory>
              </sourceDirectories>
            </configuration>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.13.2</version>
                </path>
              </annotationProcessorPaths>
              <compilerArgs combine.children="append">
                <arg>-Xlint:all</arg>
                <arg>-Werror</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>${errorprone.flags}</arg>
              </compilerArgs>
            </configuration>
            <executions>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.self="override"/>
                  <annotationProcessorPaths combine.self="override"/>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
