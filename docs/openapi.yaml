openapi: 3.1.0
info:
  title: Checkgate
  version: 0.2.0
  description: |
    Checkgate passes each check to a validator and answers within its SLA, 300 ms by default: with
    the validator's own answer if it can, and otherwise with a problem document.

    A validator's answer passes through with any status, also one that is listed here for a
    problem. The gateway's own problems are those whose `Proxy-Status` names `checkgate`. Callers
    branch on their `reason`.

    This describes the default settings. A route may have any other path or prefix, and any
    methods. Each such operation has the parameters and the responses of `POST /check`.
    gRPC calls are described in grpc.md.
servers:
  - url: http://localhost:9000
security: []
paths:
  /check:
    post:
      operationId: check
      summary: Have one check validated
      description: |
        The body, query string and end-to-end headers reach the validator unchanged, except for
        `Host`. `checkgate.path` and `checkgate.methods` move this operation, and `checkgate.routes`
        adds more. What follows a prefix such as `/policy/**` is appended to the validator's path.
      parameters:
        - name: X-Request-Id
          in: header
          description: Passed to the validator and echoed. Without one, the gateway makes a UUID.
          schema: {type: string}
        - name: X-Timeout-Ms
          in: header
          description: Shortens this check's budget, and never lengthens it.
          schema: {type: number}
        - name: x-envoy-expected-rq-timeout-ms
          in: header
          description: As `X-Timeout-Ms`, except that 0 means no limit. The shortest deadline holds.
          schema: {type: number}
        - name: grpc-timeout
          in: header
          description: As `X-Timeout-Ms`, in gRPC's format, such as `200m`.
          schema: {type: string}
        - name: traceparent
          in: header
          description: Passed to the validator. Its trace id goes into the decision log.
          schema: {type: string}
      requestBody:
        description: Opaque bytes, up to `checkgate.max-body`.
        content:
          "*/*": {}
      responses:
        default:
          description: |
            The validator's or a blocking check's own status, end-to-end headers and body. With
            `Checkgate-Degraded` it is the operator's fallback or a stale answer instead, and no
            validator vouches for it. With `checkgate.response=envelope`, a validator's 2xx answer is an `Envelope`.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Server-Timing: {$ref: "#/components/headers/ServerTiming"}
            Cache-Status:
              description: What the route's cache did, as in RFC 9211.
              schema: {type: string}
            Checkgate-Cause:
              description: The cause of the problem that this answer replaced.
              schema: {type: string}
            Checkgate-Degraded:
              description: The reason of the problem that this answer replaced.
              schema:
                type: string
                enum: [overloaded, validator-down, timeout, validator-unreachable, validator-broken]
          content:
            "*/*": {}
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/Envelope"
                  - description: The validator's own JSON.
        "400":
          description: A deadline header is not a number, the body was cut off, or the path could leave its route's prefix. A message that is not valid HTTP gets a 400 with no body.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Server-Timing: {$ref: "#/components/headers/ServerTiming"}
            Proxy-Status: {$ref: "#/components/headers/ProxyStatus"}
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  status: {const: 400}
                  reason: {enum: [bad-request]}
        "404":
          description: No route has this path.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Server-Timing: {$ref: "#/components/headers/ServerTiming"}
            Proxy-Status: {$ref: "#/components/headers/ProxyStatus"}
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  status: {const: 404}
                  reason: {enum: [not-found]}
        "405":
          description: The route does not take this method.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Server-Timing: {$ref: "#/components/headers/ServerTiming"}
            Proxy-Status: {$ref: "#/components/headers/ProxyStatus"}
            Allow: {required: true, description: The route's methods., schema: {type: string, pattern: '^[A-Z_-]+(, [A-Z_-]+)*$'}}
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  status: {const: 405}
                  reason: {enum: [method-not-allowed]}
        "408":
          description: The body took longer than `checkgate.upload-timeout`.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Server-Timing: {$ref: "#/components/headers/ServerTiming"}
            Proxy-Status: {$ref: "#/components/headers/ProxyStatus"}
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  status: {const: 408}
                  reason: {enum: [upload-timeout]}
        "413":
          description: The body is over `checkgate.max-body`.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Server-Timing: {$ref: "#/components/headers/ServerTiming"}
            Proxy-Status: {$ref: "#/components/headers/ProxyStatus"}
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  status: {const: 413}
                  reason: {enum: [body-too-large]}
        "414":
          description: The HTTP/1.1 request line is over 8 KB.
        "429":
          description: Over the rate limit, or the validator has asked for a pause. The check was not sent.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Server-Timing: {$ref: "#/components/headers/ServerTiming"}
            Proxy-Status: {$ref: "#/components/headers/ProxyStatus"}
            Retry-After: {$ref: "#/components/headers/RetryAfter"}
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  status: {const: 429}
                  reason: {enum: [rate-limited]}
        "431":
          description: The headers are over 12 KB.
        "500":
          description: A blocking check threw, or the gateway itself failed.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Server-Timing: {$ref: "#/components/headers/ServerTiming"}
            Proxy-Status: {$ref: "#/components/headers/ProxyStatus"}
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  status: {const: 500}
                  reason: {enum: [check-failed]}
        "502":
          description: |
            `validator-unreachable`: the check was not sent, so it is safe to send again.
            `validator-broken`: it may have arrived, but the answer was cut off, malformed or too large.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Server-Timing: {$ref: "#/components/headers/ServerTiming"}
            Proxy-Status: {$ref: "#/components/headers/ProxyStatus"}
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  status: {const: 502}
                  reason: {enum: [validator-unreachable, validator-broken]}
        "503":
          description: |
            `overloaded`: no permit came free in time, or the gateway is short of CPU or body memory.
            `validator-down`: every validator's breaker is open.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Server-Timing: {$ref: "#/components/headers/ServerTiming"}
            Proxy-Status: {$ref: "#/components/headers/ProxyStatus"}
            Retry-After: {$ref: "#/components/headers/RetryAfter"}
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  status: {const: 503}
                  reason: {enum: [overloaded, validator-down]}
        "504":
          description: The budget ran out, or the caller's own deadline is too short to meet. The check may have arrived.
          headers:
            X-Request-Id: {$ref: "#/components/headers/RequestId"}
            Server-Timing: {$ref: "#/components/headers/ServerTiming"}
            Proxy-Status: {$ref: "#/components/headers/ProxyStatus"}
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  status: {const: 504}
                  reason: {enum: [timeout]}
  /healthz:
    get:
      operationId: health
      summary: Whether this instance should get checks
      description: It does not follow the validators' health, or a balancer would drop every gateway at once.
      responses:
        "200":
          description: Warm, and not draining.
          content:
            text/plain:
              schema: {type: string, enum: [ok]}
        "503":
          description: Warming up or shutting down. Checks are still served.
          content:
            text/plain:
              schema: {type: string, enum: [starting, draining]}
components:
  headers:
    RequestId:
      description: The caller's id, or the one that the gateway made.
      required: true
      schema: {type: string, minLength: 1}
    ServerTiming:
      description: Milliseconds spent waiting for a permit and at validators. A validator's own entries come first.
      required: true
      schema: {type: string, pattern: 'queue;dur=\d+\.\d, validator;dur=\d+\.\d$'}
      example: queue;dur=0.0, validator;dur=143.2
    ProxyStatus:
      description: RFC 9209.
      required: true
      schema: {type: string, pattern: '^checkgate; error=[a-z_]+$'}
      example: checkgate; error=http_response_timeout
    RetryAfter:
      description: Seconds.
      required: true
      schema: {type: integer, minimum: 1}
  schemas:
    Problem:
      description: RFC 9457. It names no validator and repeats nothing that the caller sent.
      type: object
      required: [type, title, status, detail, cause, reason]
      properties:
        type: {type: string, const: "about:blank"}
        title: {type: string, description: The status's standard phrase.}
        status: {type: integer}
        detail: {type: string, description: A sentence for people. Its wording may change.}
        cause: {type: string, description: "Tells apart the causes of one reason. wire.md lists them, and more may come."}
        reason: {type: string, description: What to branch on. Each status lists its own.}
      examples:
        - type: about:blank
          title: Service Unavailable
          status: 503
          detail: The validator cannot take more.
          cause: limit
          reason: overloaded
    Envelope:
      type: object
      required: [request_id, backend, runtime, check_ms, in_flight_peak, result]
      properties:
        request_id: {type: string, description: "The request body's `request_id`, or empty."}
        backend: {type: string, description: This instance's name.}
        runtime: {type: string, const: java}
        check_ms: {type: integer, description: The time spent at validators.}
        in_flight_peak: {type: integer, description: The most checks that this instance has held at once.}
        result: {description: "The validator's JSON, or null for an empty answer."}
