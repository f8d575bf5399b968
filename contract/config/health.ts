/** How a source is sampled, and when a finding is raised. */
export const healthSettings = {};
