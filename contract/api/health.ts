export const healthEndpoints = {};
