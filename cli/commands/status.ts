import type { Command } from 'commander';
import { type CommonOptions, requireConfig } from '@/cli/options';
import { type Figure, qualifiers } from '@/contract/figure';
import { type Health, type MembersSummary, verdictLevels } from '@/contract/health';
import { formatBytes, formatCount, formatSeconds } from '@/contract/quantities';
import { countOf } from '@/contract/wording';
import { takeQuickGroupReading, takeQuickReading } from '@/core/health/quick-reading';
import { worstFirst } from '@/core/health/verdict';
import { sourcesAndGroups } from '@/core/sources/groups';
import { isGroup } from '@/core/sources/source';
import { openSources } from '@/server/open-sources';

function describeFigure({ value, quality, openQuestions }: Figure, format = formatCount): string {
  if (value === null) return 'unknown';
  return qualifiers[quality] + format(value) + (openQuestions ? ' (rests on an open question)' : '');
}

function describeMembers({ count, levels, worst }: MembersSummary): string {
  const tally = verdictLevels
    .filter((level) => levels[level] > 0)
    .map((level) => `${formatCount(levels[level])} ${level}`);
  const named = worst.length > 0 ? `; worst: ${worst.map(({ member }) => member).join(', ')}` : '';
  return [countOf(count, 'member'), ...tally].join(', ') + named;
}

function describeHealth({
  name,
  verdict,
  backlog,
  wal,
  oldestAgeSeconds,
  dead,
  findings,
  members,
}: Health): string {
  const figures = [
    wal ? `slot lag ${describeFigure(wal.lagBytes, formatBytes)}` : `backlog ${describeFigure(backlog)}`,
    `oldest ${describeFigure(oldestAgeSeconds, formatSeconds)}`,
    `dead ${describeFigure(dead)}`,
  ];
  const lines = [
    figures.join(', '),
    ...(members ? [describeMembers(members)] : []),
    ...(findings.some(({ message }) => message === verdict.message) ? [] : [verdict.message]),
    ...findings.flatMap(({ code, message, nextStep, yaml }) => [
      `${code}: ${message}`,
      `  ${nextStep}`,
      ...(yaml?.split('\n') ?? []).map((line) => `    ${line}`),
    ]),
  ];
  // Control characters are removed: text from the database could hold terminal escape codes.
  return [`${name}: ${verdict.level}`, ...lines.map((line) => `  ${line.replace(/\p{Cc}/gu, ' ')}`)].join(
    '\n',
  );
}

export function addStatusCommand(program: Command): void {
  program
    .command('status')
    .description('take one fresh reading of each source; needs no store')
    .option('--json', 'print the readings as JSON')
    .action(async ({ json }: { json?: boolean }, command: Command) => {
      const config = requireConfig(command.optsWithGlobals<CommonOptions>());
      const registry = await openSources(config.sources, undefined, () => config.maxConnections);
      try {
        const items = (
          await Promise.all(
            sourcesAndGroups(registry).map((source) =>
              isGroup(source) ? takeQuickGroupReading(source) : takeQuickReading(source),
            ),
          )
        ).sort(worstFirst);
        console.log(
          json
            ? JSON.stringify({ items })
            : items.map(describeHealth).join('\n\n') || 'The config has no sources.',
        );
      } finally {
        await registry.close();
      }
    });
}
