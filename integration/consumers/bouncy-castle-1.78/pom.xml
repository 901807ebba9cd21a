<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>example</groupId>
    <artifactId>consumers</artifactId>
    <version>1</version>
  </parent>

  <artifactId>bouncy-castle-1.78</artifactId>

  <properties>
    <main>Importer</main>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcprov-jdk18on</artifactId>
      <version>1.78.1</version>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
      <version>1.78.1</version>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcutil-jdk18on</artifactId>
      <version>1.78.1</version>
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
