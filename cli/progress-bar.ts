const width = 30;

export interface ProgressBar {
  update(done: number, total: number): void;
  /** Call it before printing anything else. */
  clear(): void;
}

/** Drawn on standard error, and only on a terminal, so that scripts and logs never see it. */
export function progressBar(noun: string, stream: NodeJS.WriteStream = process.stderr): ProgressBar {
  function draw(line: string): void {
    if (stream.isTTY) stream.write(`\r\x1b[K${line}`);
  }
  return {
    update(done, total) {
      const filled = Math.round(width * Math.min(1, done / Math.max(1, total)));
      const figures = `${done.toLocaleString('en-US')} of ${total.toLocaleString('en-US')}`;
      draw(`${'█'.repeat(filled).padEnd(width, '░')} ${figures} ${noun}`);
    },
    clear: () => draw(''),
  };
}
