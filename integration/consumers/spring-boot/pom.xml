<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>example</groupId>
    <artifactId>consumers</artifactId>
    <version>1</version>
  </parent>

  <artifactId>spring-boot</artifactId>

  <properties>
    <main>Embedded</main>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-dependencies</artifactId>
        <version>3.5.16</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>dev.halfkey</groupId>
      <artifactId>halfkey-client</artifactId>
      <version>${halfkey.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.halfkey</groupId>
      <artifactId>halfkey-server</artifactId>
      <version>${halfkey.version}</version>
    </dependency>
  </dependencies>
</project>
