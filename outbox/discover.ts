// Discovery has a URL and no source yet, so it cannot go through an `Outbox`.
export { discoverOutboxes } from './postgres/discovery/discover-outboxes';
