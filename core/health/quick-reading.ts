import { second } from '@/contract/duration';
import type { SourceHealth } from '@/contract/health';
import { eachMember, errorOfMembers } from '@/core/sources/each-member';
import type { Group, Source } from '@/core/sources/source';
import { assess } from './assess';
import { mergeReadings } from './groups/merge-readings';
import { headlineWithQuestions } from './open-questions';
import { sample } from './sampler/sample';
import { newSamplerState, type SamplerState } from './sampler/state';
import { withDetail } from './stored-health';
import { judge, noSparklines } from './verdict';

const longestWalkMs = 15 * second;

/** A large table is searched for rows in no state a stretch at a time, and is not healthy before all of it has been. */
async function finishWalk(
  source: Source,
  first: SamplerState,
  at: number,
  mostMs: number,
): Promise<SamplerState> {
  const deadline = performance.now() + mostMs;
  let state = first;
  while (state.walk.after !== null && state.walk.isClear && performance.now() < deadline) {
    const { failure, walk, readings } = await sample(source, state, { at, kind: 'walk' });
    if (failure || (walk.after === state.walk.after && walk.isClear)) break;
    state = { ...state, walk, readings: { ...state.readings, walk: readings.walk } };
  }
  return state;
}

/** One fresh reading, with no store. It has no history, so it raises no finding that needs a trend. */
export async function takeQuickReading(
  source: Source,
  now = new Date(),
  walkMs = longestWalkMs,
): Promise<SourceHealth> {
  const { name, settings } = source;
  const at = now.getTime();
  const first = await sample(source, newSamplerState(settings), { at, kind: 'quick' });
  const state = await finishWalk(source, first, at, walkMs);
  const { headline, detail, findings, gap } = assess(source, state, at);
  const sampledAt = now.toISOString();
  const health = judge({
    name,
    labels: settings.labels,
    group: source.group,
    sampledAt,
    stale: false,
    ...headlineWithQuestions(headline, settings.openQuestions),
    findings,
    gap,
    sparklines: noSparklines,
  });
  return withDetail(health, detail, settings);
}

/** The same of every member, merged. They share the time that one source has for its search. */
export async function takeQuickGroupReading(group: Group): Promise<SourceHealth> {
  const deadline = performance.now() + longestWalkMs;
  const { answers, failures } = await eachMember(group.members, (source) =>
    takeQuickReading(source, new Date(), deadline - performance.now()),
  );
  if (failures.length > 0) throw errorOfMembers(failures);
  const { health, detail } = mergeReadings(
    group,
    answers.map(({ value }) => value),
    [],
    new Date(),
  );
  return withDetail(health, detail, group.settings);
}
