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
