# A server, two workers and PostgreSQL. docs/deployment.md has the steps.
name: glovebox

x-glovebox: &glovebox
  image: glovebox
  pull_policy: never
  restart: unless-stopped
  depends_on:
    database:
      condition: service_healthy
  volumes:
    - ./config:/etc/glovebox:ro
  read_only: true
  tmpfs:
    - /tmp:mode=1777
  shm_size: 1gb
  cap_drop: [ALL]
  security_opt:
    - no-new-privileges:true
    - seccomp=./seccomp.json
  stop_grace_period: 30s # more than --drain

x-environment: &environment
  GLOVEBOX_CONFIG: /etc/glovebox/config.yaml
  GLOVEBOX_DATABASE_URL: postgres://glovebox:${POSTGRES_PASSWORD:?set it in deploy/.env}@database/glovebox
  GLOVEBOX_SIGN_IN_KEY: ${GLOVEBOX_SIGN_IN_KEY:?set it in deploy/.env}

services:
  server:
    <<: *glovebox
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      <<: *environment
      GLOVEBOX_TOKEN: ${GLOVEBOX_TOKEN:?set it in deploy/.env}
      GLOVEBOX_DASHBOARD_TOKEN: ${GLOVEBOX_DASHBOARD_TOKEN:?set it in deploy/.env}
    volumes:
      - ./config:/etc/glovebox:ro
      - server:/var/lib/glovebox # its audit log
    ports:
      - 127.0.0.1:${GLOVEBOX_PORT:-8931}:8931
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://localhost:8931/ready"]
      interval: 10s

  worker:
    <<: *glovebox
    command: [worker]
    environment: *environment
    deploy:
      replicas: 2

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: glovebox
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the first start runs a temporary server that has only the socket.
      test: [CMD, pg_isready, --host, localhost, --username, glovebox]
      interval: 2s
      retries: 30

volumes:
  database:
  server:
