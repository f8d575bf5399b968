/** The sub-path that the console is served under. `Link` and the router add it themselves; nothing else does. */
export const basePath = process.env.NEXT_PUBLIC_BASE_PATH ?? '';
