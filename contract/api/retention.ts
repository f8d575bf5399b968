export const retentionEndpoints = {};
