import type { SourceHealth } from '@/contract/health';
import type { Source } from '@/core/sources/source';
import { assess } from './assess';
import { headlineWithQuestions } from './open-questions';
import { withDetail } from './read-health';
import { sample } from './sampler/sample';
import { newSamplerState } from './sampler/state';
import { judge, noSparklines } from './verdict';

/** One fresh reading, with no store. It has no history, so it raises no finding that needs a trend. */
export async function takeQuickReading(source: Source, now = new Date()): Promise<SourceHealth> {
  const { name, settings } = source;
  const at = now.getTime();
  const state = await sample(source, newSamplerState(settings), { at, kind: 'quick' });
  const { headline, detail, findings, gap } = assess(source, state, at);
  const sampledAt = now.toISOString();
  const health = judge({
    name,
    sampledAt,
    stale: false,
    ...headlineWithQuestions(headline, settings.openQuestions),
    findings,
    gap,
    sparklines: noSparklines,
  });
  return withDetail(health, detail, settings);
}
