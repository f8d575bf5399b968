import type { Finding, Health, HealthDetail } from '@/contract/health';
import type { Source } from '@/core/sources/source';
import { detailOf, type Headline, headlineOf } from './figures';
import { lockBlocked, misMapped, unreachable } from './findings/access-rules';
import type { Rule } from './findings/facts';
import { draining, fallingBehind, overdue, relayStopped } from './findings/flow-rules';
import { gapOf } from './findings/gap';
import { attemptsPileUp, passedOver, replayIgnored } from './findings/mapping-rules';
import { poisonRow } from './findings/poison-rule';
import { blockedAggregate, deadGrowing, retryStorm, stuckInFlight } from './findings/row-rules';
import { ruledOutFindings } from './findings/ruled-out';
import { slotLagging, walRelayStopped } from './findings/server-rules';
import { partitionsRunningOut, tableBloated, tableGrowing, vacuumBehind } from './findings/storage-rules';
import { undelivered, undeliveredInLog } from './findings/undelivered-rules';
import { inNoState, timesFrom1970 } from './findings/walk-rules';
import type { SamplerState } from './sampler/state';

/** Causes before their effects: among findings of one severity, the first becomes the verdict. */
const rules: Rule[] = [
  unreachable,
  lockBlocked,
  poisonRow,
  relayStopped,
  walRelayStopped,
  slotLagging,
  draining,
  replayIgnored,
  attemptsPileUp,
  passedOver,
  retryStorm,
  deadGrowing,
  stuckInFlight,
  blockedAggregate,
  fallingBehind,
  overdue,
  undelivered,
  undeliveredInLog,
  inNoState,
  misMapped,
  timesFrom1970,
  vacuumBehind,
  partitionsRunningOut,
  tableBloated,
  tableGrowing,
];

export interface Assessment {
  headline: Headline;
  detail: HealthDetail;
  findings: Finding[];
  gap: Health['gap'];
}

/** Turns the sampler's state into figures and findings, and notes in `state` when each was raised and which are ruled out. */
export function assess({ name, settings, outbox }: Source, state: SamplerState, at: number): Assessment {
  const known = { state, settings };
  const [headline, detail] = [headlineOf(known), detailOf(known)];
  const facts = {
    ...known,
    name,
    at,
    headline,
    figures: detail.figures,
    changes: outbox.health.mappingChanges,
    raised: new Set<string>(),
  };
  const findings: Finding[] = [];
  const raisedAt: SamplerState['raisedAt'] = {};
  for (const rule of rules) {
    const finding = rule(facts);
    if (!finding || facts.raised.has(finding.code)) continue;
    facts.raised.add(finding.code);
    const since = (raisedAt[finding.code] = state.raisedAt[finding.code] ?? at);
    findings.push({ ...finding, since: new Date(since).toISOString() });
  }
  state.raisedAt = raisedAt;
  state.ruledOut = ruledOutFindings(facts);
  return { headline, detail, findings, gap: gapOf(facts) };
}
