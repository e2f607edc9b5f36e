# Neo4j, with `affkg serve` and the `affkg` command beside it. See docs/operations.md.
name: affkg

x-affkg: &affkg
  build:
    context: ..
    dockerfile: docker/Dockerfile
  user: ${AFFKG_USER:-1000}
  depends_on:
    neo4j:
      condition: service_healthy
  environment:
    NEO4J_URI: bolt://neo4j:7687
    NEO4J_USERNAME: neo4j
    NEO4J_PASSWORD: ${NEO4J_PASSWORD}
    AFFKG_TOKEN: ${AFFKG_TOKEN:-} # if empty, one is made in /workspace/service/token
  volumes:
    - ${AFFKG_DATA:-${PWD}}:/data
    - workspace:/workspace
    - cache:/cache

services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    ports:
      - 127.0.0.1:${AFFKG_HTTP_PORT:-7474}:7474
      - 127.0.0.1:${AFFKG_BOLT_PORT:-7687}:7687
    volumes:
      - graph:/data
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it to a password of 8 or more characters, with no slash}
      # The image reads each of these as a setting, with . for _ and _ for __.
      NEO4J_server_bolt_advertised__address: 127.0.0.1:${AFFKG_BOLT_PORT:-7687}
      NEO4J_server_http_advertised__address: 127.0.0.1:${AFFKG_HTTP_PORT:-7474}
      NEO4J_server_memory_heap_max__size: ${AFFKG_NEO4J_HEAP:-2g}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      # Even with telemetry off, Browser asks other sites for scripts and fonts unless a policy forbids it.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:;
        connect-src 'self' ws://127.0.0.1:${AFFKG_BOLT_PORT:-7687} ws://localhost:${AFFKG_BOLT_PORT:-7687};
        frame-ancestors 'none'
    healthcheck:
      # Through the environment, the password stays out of the process list.
      test:
        - CMD-SHELL
        - NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#*/}" cypher-shell 'RETURN 1'
      interval: 15s
      timeout: 15s
      retries: 5
      start_period: 90s

  server:
    <<: *affkg
    # Docker forwards the port from outside the container, so the loopback limit is on the port below.
    command: [serve, /data, --host, 0.0.0.0, --port, "8740", --allow-host, server, --no-open]
    restart: unless-stopped
    init: true
    ports:
      - 127.0.0.1:${AFFKG_PORT:-8740}:8740
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8740/')"]
      interval: 30s
      start_period: 60s

  affkg:
    <<: *affkg
    profiles: [command] # `up` leaves it out

volumes:
  graph:
  workspace:
  cache:
