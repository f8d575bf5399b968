# 1. Beside this file, write outbox-console.yaml with `store: ${STORE_URL}`, `secret: ${CONSOLE_SECRET}`,
#    and a source whose `url` is ${ORDERS_URL}.
# 2. Beside it too, put STORE_PASSWORD, CONSOLE_SECRET and ORDERS_URL in .env.
# 3. Run `docker compose -f deploy/compose.yaml up --build`. It prints the link that makes the first admin.
name: outbox-console

services:
  console:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      STORE_URL: postgres://console:${STORE_PASSWORD:?}@store/console
      CONSOLE_SECRET: ${CONSOLE_SECRET:?}
      ORDERS_URL: ${ORDERS_URL:?}
    volumes:
      - ./outbox-console.yaml:/etc/outbox-console/outbox-console.yaml:ro
    ports:
      - 127.0.0.1:3000:3000
    read_only: true
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']
    # Time to finish the current batch.
    stop_grace_period: 60s
    restart: unless-stopped
    depends_on:
      store:
        condition: service_healthy

  store:
    image: postgres:17
    environment:
      POSTGRES_USER: console
      POSTGRES_PASSWORD: ${STORE_PASSWORD:?}
    volumes:
      - store:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while the image sets a new database up, it answers on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, console]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  store:
