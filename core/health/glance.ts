import type { SourceHealth } from '@/contract/health';
import type { Source } from '@/outbox/source';
import { assess } from './assess';
import { withDetail } from './read-health';
import { newMemory } from './sampler/memory';
import { sample } from './sampler/sample';
import { judge, noSparklines } from './verdict';

/** One fresh reading, with no store. It has no history, so findings that need a trend are never among its own. */
export async function glanceAt(source: Source, now = new Date()): Promise<SourceHealth> {
  const { name, settings } = source;
  const at = now.getTime();
  const memory = await sample(source, newMemory(settings), { at, kind: 'glance' });
  const { headline, detail, findings } = assess(name, settings, memory, at);
  const sampledAt = now.toISOString();
  const health = judge({ name, sampledAt, stale: false, ...headline, findings, sparklines: noSparklines });
  return withDetail(health, detail, settings);
}
