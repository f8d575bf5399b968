# From the repository's root: docker build -f deploy/Dockerfile -t outbox-console .
# Any image with Node.js 20.19 or later, npm and a shell.
ARG BASE=docker.io/library/node:22-bookworm-slim

FROM $BASE AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# A sub-path such as /outbox. It is built into the pages.
ARG NEXT_PUBLIC_BASE_PATH=
# Packing builds. The package has all that it needs to run.
RUN npm pack --loglevel=warn \
  && mkdir /app \
  && tar -xzf outbox-console-*.tgz -C /app --strip-components=1 --no-same-owner \
  && chmod -R a+rX /app \
  && chmod a+x /app/dist/cli.js

FROM $BASE
COPY --from=build /app /app
RUN ln -s /app/dist/cli.js /usr/local/bin/outbox-console
# The `node` image's user, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
# Mount outbox-console.yaml here. It must set `store` and `secret`: the image has no PostgreSQL and writes no files.
WORKDIR /etc/outbox-console
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:3000/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["outbox-console"]
CMD ["serve", "--host", "0.0.0.0"]
