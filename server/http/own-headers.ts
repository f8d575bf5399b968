// The launcher sets both on every request, over anything that the caller sent, and the routes read them.
export const addressHeader = 'x-outbox-console-address';
export const requestIdHeader = 'x-request-id';
