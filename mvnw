#!/bin/sh
# Runs an installed Maven 3.8 or later. Without one, it downloads the release pinned in
# .mvn/wrapper/maven-wrapper.properties, checks its SHA-256 and keeps it for the next time.
set -eu

fail() {
  echo "mvnw: $*" >&2
  exit 1
}

if mvn --version 2>/dev/null | grep -Eq 'Apache Maven (3\.([89]|[1-9][0-9])|[4-9])\.'; then
  exec mvn "$@"
fi

pinned() {
  sed -n "s/^$1=//p" "$(dirname "$0")/.mvn/wrapper/maven-wrapper.properties" | tr -d '\r'
}
url=$(pinned distributionUrl)
sum=$(pinned distributionSha256Sum)
home="${MAVEN_USER_HOME:-$HOME/.m2}/wrapper/checkgate/$sum"

if [ ! -x "$home/bin/mvn" ]; then
  echo "mvnw: downloading $url" >&2
  mkdir -p "$(dirname "$home")"
  scratch=$(mktemp -d "$home.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  archive="$scratch/maven.tar.gz"
  if command -v curl >/dev/null; then
    curl -fsSL -o "$archive" "$url"
  else
    wget -q -O "$archive" "$url"
  fi || fail "the download failed. It needs curl or wget; or install Maven 3.8 or later."
  got=$( (sha256sum "$archive" 2>/dev/null || shasum -a 256 "$archive") | cut -d ' ' -f 1)
  [ "$got" = "$sum" ] || fail "the download's SHA-256 is $got, not $sum. It was not run."
  mkdir "$scratch/maven"
  tar -xzf "$archive" -C "$scratch/maven" --strip-components 1
  # One rename, so that an interrupted run leaves no half of a Maven behind.
  [ -d "$home" ] || mv "$scratch/maven" "$home"
  rm -rf "$scratch"
fi
exec "$home/bin/mvn" "$@"
