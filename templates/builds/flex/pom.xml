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

  <artifactId>calve-build-flex</artifactId>
  <description>The image of a Flex Template: flex.main is its class, and it is pushed as flex.image.</description>

  <properties>
    <jib.disableUpdateChecks>true</jib.disableUpdateChecks>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>com.google.cloud.tools</groupId>
        <artifactId>jib-maven-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build</goal>
            </goals>
          </execution>
        </executions>
        <configuration>
          <from>
            <image>gcr.io/dataflow-templates-base/java17-template-launcher-base</image>
          </from>
          <to>
            <image>${flex.image}</image>
          </to>
          <container>
            <!-- Google's launcher, which starts the class named below. -->
            <entrypoint>INHERIT</entrypoint>
            <environment>
              <FLEX_TEMPLATE_JAVA_MAIN_CLASS>${flex.main}</FLEX_TEMPLATE_JAVA_MAIN_CLASS>
              <FLEX_TEMPLATE_JAVA_CLASSPATH>/app/libs/*</FLEX_TEMPLATE_JAVA_CLASSPATH>
            </environment>
          </container>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
