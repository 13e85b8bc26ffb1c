server:
  address: 127.0.0.1
checkgate:
  # One service. The server's others, such as reflection, stay out of reach.
  path: /risk.v1.Scorer/**
  validator:
    # A route's prefix is replaced by its validator's path, so the service is named again.
    urls: h2c://127.0.0.1:50051/risk.v1.Scorer
