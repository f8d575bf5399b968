export const doctorEndpoints = {};
