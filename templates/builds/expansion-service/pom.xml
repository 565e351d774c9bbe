<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.calve</groupId>
    <artifactId>calve-builds</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>calve-build-expansion-service</artifactId>
  <description>One jar that is Beam's expansion service, with Calve's transforms.</description>

  <properties>
    <shade.main>dev.calve.internal.launcher.expansion.ExpansionServer</shade.main>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.calve</groupId>
      <artifactId>calve-expansion</artifactId>
    </dependency>
    <!-- For a pipeline on this machine, whose steps the service runs itself. -->
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <outputFile>${project.basedir}/../../../dist/calve-expansion-service.jar</outputFile>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
