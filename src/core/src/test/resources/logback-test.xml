<configuration>
  <root level="INFO"/>
</configuration>
