<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{"yyyy-MM-dd'T'HH:mm:ss.SSSXXX"} %-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>

  <!-- A blocked standard output costs log lines, never a check. -->
  <appender name="async" class="ch.qos.logback.classic.AsyncAppender">
    <neverBlock>true</neverBlock>
    <queueSize>1024</queueSize>
    <appender-ref ref="console"/>
  </appender>

  <!-- These warn once for each failed exchange or rude caller. Checkgate reports those itself. -->
  <logger name="reactor.netty" level="ERROR"/>
  <logger name="reactor.netty.transport.ServerTransport" level="OFF"/>
  <logger name="io.netty" level="ERROR"/>
  <!-- The same for Redis, whose client would also trace the password. -->
  <logger name="io.lettuce" level="OFF"/>

  <root level="INFO">
    <appender-ref ref="async"/>
  </root>
</configuration>
