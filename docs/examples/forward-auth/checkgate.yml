# For nginx, which asks with a HEAD, and for Caddy and Traefik, which ask with a GET.
server:
  address: 127.0.0.1
checkgate:
  path: /check
  methods: GET,HEAD
  validator:
    urls: http://127.0.0.1:9100/authorize
