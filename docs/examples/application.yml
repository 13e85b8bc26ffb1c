# One production gateway. Replace the addresses, paths and rates; docs/settings.md has every key.

# Each file in this folder is a value, such as ${api-key} below.
spring.config.import: configtree:/run/secrets/

server.port: 9000

# Metrics and the status page have no authentication. Keep this port inside your network.
management.server:
  port: 9001
  address: 0.0.0.0

logging.structured.format.console: ecs

checkgate:
  reload-on-update: true

  path: /check
  methods: POST
  sla: 300ms
  max-body: 64KB

  validator:
    # Each address of the name is a validator. Write http:// for HTTP/1.1; docs/tls.md covers https://.
    urls: h2c://validator.shop.svc.cluster.local.:9100/check
    headers.Authorization: "Bearer ${api-key}"
    # Set it to true only if a check may safely be processed twice.
    idempotent: false

  # Upper bounds. Below them, the gateway finds the validator's capacity by itself.
  bulkhead.max-concurrent: 2000
  rate-limit.per-second: 10000

  # Keep these only if a proxy of yours sets both headers.
  priority.header: X-Priority
  caller.header: X-Tenant

  # The answer when the validator is slow, full or down. A proxy would take a 2xx as an approval.
  fallback:
    status: 503
    body: '{"verdict":"review"}'

  # One file for each gateway, in a folder that exists.
  decision-log:
    path: /var/log/checkgate/decisions.jsonl
    outcomes: degraded

  # Long enough for your load balancer to see /healthz fail after SIGTERM.
  drain: 5s
