/** How a source's messages are shown. */
export const messageSettings = {};
