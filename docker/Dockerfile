# From the repository's root: docker build -f docker/Dockerfile -t checkgate:0.2.0 .
FROM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /build
COPY pom.xml .
COPY src/core src/core
COPY src/starter/pom.xml src/starter/
COPY src/gateway src/gateway
RUN --mount=type=cache,target=/root/.m2 mvn -B -q -Dmaven.test.skip -Dmaven.javadoc.skip -pl src/gateway -am package
RUN java -Djarmode=tools -jar target/checkgate.jar extract --layers --destination layers

FROM eclipse-temurin:25-jre
WORKDIR /app
# The libraries first: they change least.
COPY --from=build /build/layers/dependencies/ ./
COPY docker/jvm.options ./
COPY --from=build /build/layers/application/ ./
# A short run of the demo fills the JDK's AOT cache, which more than halves the JVM's start.
# It leaves out machine code, as the image may run on another processor than it was built on.
RUN LISTEN_ADDR=127.0.0.1:0 MANAGEMENT_SERVER_PORT=0 timeout 15 \
      java @jvm.options -Xmx512m -XX:AOTCacheOutput=checkgate.aot \
      -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -jar checkgate.jar demo; \
    test -s checkgate.aot
USER 10001:10001
# A container's loopback is out of Prometheus's reach. Do not publish 9001 beyond your own network.
ENV JDK_JAVA_OPTIONS=-Xmx512m MANAGEMENT_SERVER_ADDRESS=0.0.0.0
EXPOSE 9000 9001
# Bash alone, so that the image needs no HTTP client.
HEALTHCHECK --interval=2s --timeout=2s --start-period=60s \
  CMD ["bash", "-c", "at=${LISTEN_ADDR:-${SERVER_PORT:-9000}}; exec 3<>/dev/tcp/127.0.0.1/${at##*:} && printf 'GET /healthz HTTP/1.0\\r\\n\\r\\n' >&3 && read -r _ status _ <&3 && [ $status = 200 ]"]
ENTRYPOINT ["java", "@jvm.options", "-XX:AOTCache=checkgate.aot", "-jar", "checkgate.jar"]
CMD ["serve"]
