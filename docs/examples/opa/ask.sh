#!/bin/sh
# Prints the decision. On a refusal it prints none, and fails.
curl --fail --silent --show-error -H 'Content-Type: application/json' \
  -d '{"input":{"user":"ada"}}' http://127.0.0.1:9000/v1/data/shop/allow
