import type { Command } from 'commander';
import { progressBar } from '@/cli/progress-bar';
import { withStore } from '@/cli/with-store';
import { nameLostRows } from '@/contract/archive';
import { countOf } from '@/contract/wording';
import {
  type ArchiveVerification,
  type ChunkPlace,
  verifyArchives,
} from '@/core/retention/archives/verify-archives';

function nameChunk({ source, operation, batch, object }: ChunkPlace): string {
  return `${source}: chunk ${batch} of operation ${operation}${object ? ` (${object})` : ''}`;
}

function describe({ chunks, sound, lost, unchecked }: ArchiveVerification): string {
  return [
    ...lost.map(
      (chunk) =>
        `${nameChunk(chunk)} is ${chunk.problem}. It held ${countOf(chunk.rows, 'row')}: ${nameLostRows(chunk)}.`,
    ),
    ...unchecked.map((chunk) => `${nameChunk(chunk)} was not checked. ${chunk.reason}`),
    sound === chunks
      ? `The archive is sound: ${countOf(chunks, 'chunk')}.`
      : `Sound: ${sound.toLocaleString('en-US')} of ${countOf(chunks, 'chunk')}.`,
  ].join('\n');
}

export function addArchiveCommands(program: Command): void {
  program
    .command('archive')
    .description('verify the archive')
    .command('verify')
    .argument('[source]', 'only the chunks of this source')
    .description('check every chunk; exit 1 and name those that are damaged, missing or cannot be read')
    .option('--json', 'print the result as JSON')
    .action((source: string | undefined, { json }: { json?: boolean }, command: Command) =>
      withStore(command, async (context) => {
        const bar = progressBar('chunks');
        const result = await verifyArchives(context, source, bar.update).finally(bar.clear);
        console.log(json ? JSON.stringify(result) : describe(result));
        if (result.sound < result.chunks) process.exitCode = 1;
      }),
    );
}
