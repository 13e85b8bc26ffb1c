# traefik --entryPoints.web.address=127.0.0.1:8080 --providers.file.filename=traefik-routes.yml
http:
  routers:
    app:
      rule: PathPrefix(`/`)
      middlewares: [checkgate]
      service: app
  middlewares:
    checkgate:
      forwardAuth:
        address: http://127.0.0.1:9000/check
        # Otherwise a visitor could name another method or path than the one requested.
        trustForwardHeader: false
        # Without a list every header is passed on, and a visitor could set the check's deadline.
        authRequestHeaders: [Authorization, Cookie]
        # Traefik removes the visitor's headers of these names, then copies the validator's.
        authResponseHeaders: [X-User, X_User]
        # Otherwise a denial's relative Location would point at the gateway. Needs Traefik 3.3.
        preserveLocationHeader: true
  services:
    app:
      loadBalancer:
        servers:
          - url: http://127.0.0.1:3000
