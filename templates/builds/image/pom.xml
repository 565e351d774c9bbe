<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- Not calve-builds, whose dependencies are those of a cluster. -->
  <parent>
    <groupId>dev.calve</groupId>
    <artifactId>calve-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>

  <artifactId>calve-build-image</artifactId>
  <description>The launcher that ./package has put in target/calve, pushed as image.name.</description>

  <properties>
    <jib.disableUpdateChecks>true</jib.disableUpdateChecks>
  </properties>

  <build>
    <plugins>
      <plugin>
        <groupId>com.google.cloud.tools</groupId>
        <artifactId>jib-maven-plugin</artifactId>
        <configuration>
          <from>
            <image>eclipse-temurin:17-jre</image>
          </from>
          <to>
            <image>${image.name}</image>
          </to>
          <container>
            <!-- The script has Java's options, and hands its process over to Java. -->
            <entrypoint>/opt/calve/calve</entrypoint>
            <!-- Kubernetes can check runAsNonRoot only against a number. -->
            <user>10001:10001</user>
            <!-- Not writable, so that a relative path cannot put a table where it would be lost. -->
            <workingDirectory>/</workingDirectory>
            <volumes>
              <volume>/tmp</volume>
            </volumes>
            <environment>
              <CALVE_BUILD>image</CALVE_BUILD>
              <CALVE_WITH>${image.connectors}</CALVE_WITH>
            </environment>
          </container>
          <extraDirectories>
            <!-- A layer each, so that a new version of Calve does not send its libraries again. -->
            <paths>
              <path>
                <from>${project.build.directory}/calve</from>
                <into>/opt/calve</into>
                <includes>lib/*/**</includes>
              </path>
              <path>
                <from>${project.build.directory}/calve</from>
                <into>/opt/calve</into>
                <includes>calve,LICENSE,lib/*.jar,lib/*.txt</includes>
              </path>
              <path>
                <from>${project.basedir}/bin</from>
                <into>/opt/calve</into>
              </path>
            </paths>
            <permissions>
              <permission>
                <file>/opt/calve/calve*</file>
                <mode>755</mode>
              </permission>
            </permissions>
          </extraDirectories>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
