<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.checkgate.bench</groupId>
    <artifactId>bench</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>plugin</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.checkgate</groupId>
      <artifactId>checkgate</artifactId>
    </dependency>
  </dependencies>
</project>
