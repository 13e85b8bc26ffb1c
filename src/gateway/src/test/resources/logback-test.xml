<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>

  <!-- As in the gateway, so that logging blocks no event loop. -->
  <appender name="async" class="ch.qos.logback.classic.AsyncAppender">
    <neverBlock>true</neverBlock>
    <appender-ref ref="console"/>
  </appender>

  <logger name="dev.checkgate" level="INFO"/>
  <root level="OFF">
    <appender-ref ref="async"/>
  </root>
</configuration>
