import type { Command } from 'commander';

export function addInitCommand(program: Command): void {
  program.command('init');
}
