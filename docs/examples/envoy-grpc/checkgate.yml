server:
  address: 127.0.0.1
checkgate:
  path: /envoy.service.auth.v3.Authorization/Check
  validator:
    # A route's path is replaced by its validator's, so the method is named again.
    urls: h2c://127.0.0.1:9100/envoy.service.auth.v3.Authorization/Check
