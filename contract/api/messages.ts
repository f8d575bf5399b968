export const messageEndpoints = {};
