/** Resolves on Ctrl-C or SIGTERM. Call it before starting anything, so that an early signal still cleans up. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
}
