server:
  address: 127.0.0.1
checkgate:
  # Envoy asks with the visitor's method, and puts the visitor's path after its path_prefix.
  path: /authz/**
  methods: '*'
  validator:
    # The path keeps a visitor's /healthz away from the validator's own.
    urls: http://127.0.0.1:9100/authorize
