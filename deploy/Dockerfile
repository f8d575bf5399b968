# From the repository's root: docker build -f deploy/Dockerfile -t outbox-console .
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# A sub-path such as /outbox. It is built into the pages.
ARG NEXT_PUBLIC_BASE_PATH=
RUN npm run build \
  && npm pack --ignore-scripts \
  && mkdir /app \
  && tar -xzf outbox-console-*.tgz -C /app --strip-components=1 \
  && cp package-lock.json /app
WORKDIR /app
# The optional packages are Next's compiler and test tools, which serving does not use.
RUN npm ci --omit=dev --omit=optional --ignore-scripts && chmod +x dist/cli.js

FROM node:22-bookworm-slim
COPY --from=build /app /app
RUN ln -s /app/dist/cli.js /usr/local/bin/outbox-console
# The image's `node` user, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
# Mount outbox-console.yaml here. It must set `store` and `secret`: the image has no PostgreSQL and writes no files.
WORKDIR /etc/outbox-console
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:3000/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["outbox-console"]
CMD ["serve", "--host", "0.0.0.0"]
