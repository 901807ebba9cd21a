<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>example</groupId>
    <artifactId>consumers</artifactId>
    <version>1</version>
  </parent>

  <artifactId>module-path</artifactId>

  <properties>
    <main>Embedded</main>
  </properties>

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

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compileSourceRoots>
            <root>${project.basedir}/java</root>
            <root>${project.build.sourceDirectory}</root>
          </compileSourceRoots>
          <includes combine.children="append">
            <include>module-info.java</include>
          </includes>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
