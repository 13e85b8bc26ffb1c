# HAProxy > two gateways > two simulated validators, with Redis and Prometheus.
# docs/deployment.md has the commands.

x-checkgate: &checkgate
  build:
    context: ..
    dockerfile: docker/Dockerfile
  read_only: true
  # Netty unpacks its epoll library there.
  tmpfs: ["/tmp:exec,mode=1777"]
  cap_drop: [ALL]

x-gateway: &gateway
  <<: *checkgate
  # The drain, 3 s, and then the longest exchange, 10.3 s.
  stop_grace_period: 20s
  depends_on:
    validator-1: {condition: service_healthy}
    validator-2: {condition: service_healthy}
    redis: {condition: service_started}

x-settings: &settings
  CHECKGATE_VALIDATOR_URLS: h2c://validator-1:9000/check,h2c://validator-2:9000/check
  # So that each answer names the gateway that carried it.
  CHECKGATE_RESPONSE: envelope
  CHECKGATE_RATE_LIMIT_PER_SECOND: "6000"
  CHECKGATE_RATE_LIMIT_REDIS_URL: redis://redis:6379
  CHECKGATE_RATE_LIMIT_INSTANCES: "2"

services:
  haproxy:
    image: haproxy:2.6
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081"]
    depends_on:
      gateway-1: {condition: service_healthy}
      gateway-2: {condition: service_healthy}

  gateway-1:
    <<: *gateway
    environment: {<<: *settings, BACKEND_NAME: gateway-1}
    ports: ["127.0.0.1:9001:9001"]

  gateway-2:
    <<: *gateway
    environment: {<<: *settings, BACKEND_NAME: gateway-2}
    ports: ["127.0.0.1:9002:9001"]

  validator-1:
    <<: *checkgate
    command: [simulate]
    environment: {BACKEND_NAME: validator-1}

  validator-2:
    <<: *checkgate
    command: [simulate]
    environment: {BACKEND_NAME: validator-2}

  redis:
    image: redis:7.0
    # The quota is worth 100 ms, so nothing is saved.
    command: [redis-server, --save, ""]

  prometheus:
    image: prom/prometheus:v2.42.0
    volumes: ["./prometheus:/etc/prometheus:ro"]
    ports: ["127.0.0.1:9090:9090"]

  load:
    <<: *checkgate
    profiles: [load]
    command: [load, "h2c://haproxy:8080/check", "--rate=${RATE:-2000}", "--duration=${DURATION:-60s}"]
    healthcheck: {disable: true}
    depends_on: [haproxy]
