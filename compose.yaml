# PostgreSQL, one web service and two workers. See docs/self-hosting.md.
name: shipledger

x-shipledger: &shipledger
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]
  # Shared, so that the workers get the credentials that the set-up page stores.
  volumes: [data:/data]
  environment:
    SHIPLEDGER_DATABASE_URL: postgresql://shipledger@database/shipledger
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
    # Passed on if they are set.
    SHIPLEDGER_APP_ID:
    SHIPLEDGER_PRIVATE_KEY:
    SHIPLEDGER_WEBHOOK_SECRET:
    GITHUB_API_URL:
    GITHUB_SERVER_URL:
  depends_on:
    database:
      condition: service_healthy

services:
  web:
    <<: *shipledger
    command: [--role, web]
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *shipledger
    command: [--role, worker]
    deploy:
      replicas: 2

  database:
    image: docker.io/library/postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: shipledger
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, shipledger]
      interval: 5s
      retries: 12

volumes:
  data:
  database:
