<?xml version="1.0" encoding="UTF-8"?>
<!-- The release: one folder that runs wherever it is unpacked, given a JRE. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>release</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/../bin</directory>
      <outputDirectory>bin</outputDirectory>
      <includes>
        <include>*</include>
      </includes>
      <fileMode>0755</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>README.md</include>
        <include>bin/launcher/*</include>
        <include>charts/**</include>
        <include>deploy/crds/**</include>
        <include>deploy/examples/**</include>
        <include>deploy/manifests/**</include>
        <include>docs/**</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>${project.build.directory}</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>lib/*</include>
        <include>kgres-completion.sh</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../device-plugin/target/lib</directory>
      <outputDirectory>lib</outputDirectory>
      <includes>
        <include>kgres-device-plugin.jar</include>
        <include>device-plugin.classpath</include>
      </includes>
    </fileSet>
  </fileSets>
</assembly>
