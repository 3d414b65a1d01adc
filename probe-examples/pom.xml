<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.commprobe</groupId>
    <artifactId>commprobe-parent</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>probe-examples</artifactId>
  <name>probe-examples</name>
  <description>Example programs, the command line and benchmarks.</description>

  <properties>
    <picocli.version>4.7.7</picocli.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.commprobe</groupId>
      <artifactId>probe-mpi</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>${picocli.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-csv</artifactId>
      <version>1.14.1</version>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <version>1.16.1</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>${slf4j.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${root.dir}/probe-api/src/test/shared</root>
                <root>${root.dir}/probe-mpi/src/test/launch</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <project.version>${project.version}</project.version>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
              <stripVersion>true</stripVersion>
              <overWriteReleases>true</overWriteReleases>
              <excludeArtifactIds>picocli</excludeArtifactIds>
            </configuration>
          </execution>
          <execution>
            <id>unpack-picocli</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>info.picocli</groupId>
                  <artifactId>picocli</artifactId>
                  <version>${picocli.version}</version>
                  <classifier>sources</classifier>
                  <includes>picocli/**</includes>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${project.build.directory}/picocli-${picocli.version}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>prepare-distribution</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <!-- The JVM's class cache excludes Java 5 class files, which picocli publishes, so
                     the launcher gets the same sources compiled for Java 17. -->
                <javac srcdir="${project.build.directory}/picocli-${picocli.version}" release="17" encoding="UTF-8"
                    debug="true" nowarn="true" includeantruntime="false">
                  <compilerarg line="-XDstringConcat=inline -XDsuppressNotes"/>
                </javac>
                <jar destfile="${project.build.directory}/lib/picocli.jar" includes="**/*.class"
                    basedir="${project.build.directory}/picocli-${picocli.version}"
                    modificationtime="${project.build.outputTimestamp}"/>
                <!-- Java 25's class cache excludes the versioned classes of a multi-release jar,
                     so the launcher also gets them in a plain jar. -->
                <delete file="${project.build.directory}/lib/probe-foreign.jar"/>
                <jar destfile="${project.build.directory}/lib/probe-foreign.jar"
                    modificationtime="${project.build.outputTimestamp}">
                  <mappedresources>
                    <zipfileset src="${project.build.directory}/lib/probe-mpi.jar"
                        includes="META-INF/versions/22/**/*.class"/>
                    <globmapper from="META-INF/versions/22/*" to="*"/>
                  </mappedresources>
                </jar>
                <copy file="${project.build.directory}/${project.build.finalName}.jar"
                    tofile="${project.build.directory}/lib/probe-examples.jar" overwrite="true"/>
                <!-- ModiTect leaves the jars that it rewrites with mode 0600. -->
                <chmod perm="644" dir="${root.dir}" includes="probe-*/target/*.jar probe-examples/target/lib/*.jar"/>
                <java classname="io.commprobe.cli.CompletionScript" classpathref="maven.runtime.classpath"
                    output="${project.build.directory}/commprobe-completion.bash" logError="true"
                    fork="true" failonerror="true"/>
              </target>
            </configuration>
          </execution>
          <execution>
            <!-- The integration tests then run the launcher as scripts/setup leaves it. -->
            <id>build-class-cache</id>
            <phase>pre-integration-test</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <exec executable="${root.dir}/scripts/build-class-cache">
                  <arg value="${root.dir}/scripts/lib/mpirun"/>
                  <arg line="60 2"/>
                </exec>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.7.1</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>src/dist/assembly.xml</descriptor>
              </descriptors>
              <finalName>commprobe-${project.version}</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <tarLongFileMode>posix</tarLongFileMode>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
