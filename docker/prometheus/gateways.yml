# The management ports to scrape. Prometheus notices changes to this file.
- targets: ["gateway-1:9001", "gateway-2:9001"]
