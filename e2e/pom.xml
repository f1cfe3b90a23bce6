<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.kgres</groupId>
    <artifactId>kgres-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>kgres-e2e</artifactId>
  <description>Tests and benchmarks against a real cluster</description>

  <dependencies>
    <dependency>
      <groupId>dev.kgres</groupId>
      <artifactId>kgres-cli</artifactId>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-enforcer-plugin</artifactId>
          <configuration>
            <rules>
              <bannedDependencies>
                <includes>
                  <include>dev.kgres:*</include>
                </includes>
              </bannedDependencies>
            </rules>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
