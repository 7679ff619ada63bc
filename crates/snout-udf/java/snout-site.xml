<?xml version="1.0"?>
<configuration>
  <property><name>fs.file.impl</name><value>snout.RedirectedFiles</value></property>
</configuration>
