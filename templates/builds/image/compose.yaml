# One Calve job for docker compose. See docs/deploying.md.
services:
  clicks:
    # From "CALVE_WITH=aws ./package image registry.example.com/calve".
    image: registry.example.com/calve:0.2.0
    command:
      - kafka-to-iceberg
      - --bootstrapServers=kafka.example.com:9092
      - --topics=clicks
      - --catalogUri=https://catalog.example.com
      # Compose turns $$ into $.
      - '--catalogProperties={"token":"$${env:CATALOG_TOKEN}"}'
      - --table=db.clicks
      - --metricsPort=9464
    environment:
      - CATALOG_TOKEN
    mem_limit: 2g
    # The image makes /tmp a volume. A tmpfs there needs "exec", for native libraries.
    read_only: true
    restart: unless-stopped
    stop_grace_period: 2m
    # Docker reports an unhealthy container, but does not restart it.
    healthcheck:
      test: [CMD, /opt/calve/calve-health, "9464"]
      start_period: 2m
      interval: 30s
      timeout: 10s
      retries: 4
