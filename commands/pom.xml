<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.holdfast</groupId>
    <artifactId>holdfast</artifactId>
    <version>0.4.0</version>
  </parent>

  <artifactId>holdfast-commands</artifactId>
  <description>The vocabulary: commands, events, node orders, IDs, sizes and refusal codes.</description>
</project>
