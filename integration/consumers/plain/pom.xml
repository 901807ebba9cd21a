<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>example</groupId>
    <artifactId>consumers</artifactId>
    <version>1</version>
  </parent>

  <artifactId>plain</artifactId>

  <properties>
    <main>Client</main>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.halfkey</groupId>
      <artifactId>halfkey-client</artifactId>
      <version>${halfkey.version}</version>
    </dependency>
  </dependencies>
</project>
