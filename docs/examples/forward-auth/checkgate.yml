# For nginx, which asks with a HEAD, and for Caddy and Traefik, which ask with a GET.
server:
  address: 127.0.0.1
checkgate:
  path: /check
  methods: GET,HEAD
  validator:
    urls: http://127.0.0.1:9100/authorize
    # The validator gets only these, so all the checks of a page view are the same.
    # If it decides by the page, or redirects back to it, add X-Forwarded-Method and X-Forwarded-Uri.
    forward-headers: Authorization,Cookie,X-Forwarded-Host,X-Forwarded-Proto
  cache:
    # A session that is revoked stays in for so long.
    ttl: 5s
