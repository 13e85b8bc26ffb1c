<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>4.2.0</version>
    <relativePath/>
  </parent>

  <groupId>dev.checkgate.bench</groupId>
  <artifactId>bench</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <description>The comparison. Build and run it with the compare script beside this file.</description>

  <modules>
    <module>tomcat</module>
    <module>helidon</module>
    <module>webflux</module>
    <module>cloud-gateway</module>
    <module>plugin</module>
    <module>harness</module>
    <module>stages</module>
  </modules>

  <properties>
    <java.version>21</java.version>
    <helidon.version>4.5.0</helidon.version>
    <cloud-gateway.version>5.1.0</cloud-gateway.version>
    <resilience4j.version>2.4.0</resilience4j.version>
    <jmh.version>1.37</jmh.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- The gateway as the script unpacks it. Its manifest brings its libraries along. -->
      <dependency>
        <groupId>dev.checkgate</groupId>
        <artifactId>checkgate</artifactId>
        <version>${project.version}</version>
        <scope>system</scope>
        <systemPath>${maven.multiModuleProjectDirectory}/src/bench/target/gateway/checkgate.jar</systemPath>
      </dependency>
      <dependency>
        <groupId>dev.checkgate</groupId>
        <artifactId>checkgate-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>com.netflix.concurrency-limits</groupId>
        <artifactId>concurrency-limits-core</artifactId>
        <version>0.5.4</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
    </dependency>
  </dependencies>

  <build>
    <finalName>${project.artifactId}</finalName>
  </build>

  <profiles>
    <!-- Error Prone and NullAway. The gateway's build formats these sources with its own. -->
    <profile>
      <id>lint</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>true</failOnWarning>
              <showWarnings>true</showWarnings>
              <compilerArgs>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>-Xplugin:ErrorProne -Xep:NullAway:ERROR -XepOpt:NullAway:OnlyNullMarked=true -XepExcludedPaths:.*/generated-sources/.*</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
