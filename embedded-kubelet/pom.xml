<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.kgres</groupId>
    <artifactId>kgres-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>kgres-embedded-kubelet</artifactId>
  <description>The kubelet's side of the device-plugin protocol, for kgres try and for tests</description>

  <dependencies>
    <dependency>
      <groupId>dev.kgres</groupId>
      <artifactId>kgres-proto</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.14.0</version>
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
                  <include>dev.kgres:kgres-proto</include>
                </includes>
              </bannedDependencies>
            </rules>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
