<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>example</groupId>
    <artifactId>consumers</artifactId>
    <version>1</version>
  </parent>

  <artifactId>bouncy-castle</artifactId>

  <properties>
    <main>Providers</main>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bctls-jdk18on</artifactId>
      <version>1.87</version>
    </dependency>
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
