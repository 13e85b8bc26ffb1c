server:
  address: 127.0.0.1
checkgate:
  # GET and POST read a decision. PUT, PATCH and DELETE on the same paths write data.
  path: /v1/data/**
  methods: GET,POST
  validator:
    urls: http://127.0.0.1:8181/v1/data
    # Only reads pass, so one may be sent twice.
    idempotent: true
    # The engine decides by the path and the body, so clients at different addresses share answers.
    forward-headers: Authorization
  cache:
    # A change of policy or data takes so long to apply. A hit is not in the engine's decision log.
    ttl: 2s
