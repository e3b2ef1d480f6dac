# Untested with a container engine: only `docker compose config` has read it. See docs/deployment.md.
name: autoreview

x-service: &service
  restart: unless-stopped

x-app: &app
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env # the two passwords, and any of the app's settings
  environment:
    DATABASE_URL: postgres://autoreview:${POSTGRES_PASSWORD}@postgres/autoreview
    REDIS_URL: redis://:${VALKEY_PASSWORD}@valkey/0
  depends_on:
    postgres: { condition: service_healthy }
    valkey: { condition: service_healthy }

services:
  app:
    <<: *app
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["data:/data"]

  worker:
    <<: *app
    command: [autoreview-web, worker, score]
    healthcheck: { disable: true } # the image's asks the web server

  postgres:
    <<: *service
    image: postgres:17
    command:
      - postgres
      - --jit=off
      - --random_page_cost=1.1
      - --shared_buffers=256MB
      - --work_mem=16MB
      - --default_toast_compression=lz4
      # Failed statements and their errors quote values, so they stay out of the log.
      - --log_min_messages=log
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    environment:
      POSTGRES_USER: autoreview
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put one in .env, from `openssl rand -hex 24`}
      POSTGRES_INITDB_ARGS: --data-checksums
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which stays closed while the image sets a new database up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=autoreview]
      interval: 5s
      start_period: 5m

  valkey:
    <<: *service
    image: valkey/valkey:8
    # It holds only job ids, which the app recreates, so it keeps nothing on disk.
    command: [valkey-server, --save, "", --requirepass, "${VALKEY_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?put one in .env, from `openssl rand -hex 24`}
    healthcheck:
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]
      interval: 5s

volumes:
  data:
  postgres:
