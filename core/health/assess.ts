import type { SourceSettings } from '@/contract/config/source';
import type { Finding, HealthDetail } from '@/contract/health';
import { detailOf, type Headline, headlineOf } from './figures';
import { lockBlocked, misMapped, unreachable } from './findings/access-rules';
import type { Rule } from './findings/facts';
import { draining, fallingBehind, overdue, relayStopped } from './findings/flow-rules';
import { blockedAggregate, deadGrowing, retryStorm, stuckInFlight } from './findings/row-rules';
import { ruledOutFindings } from './findings/ruled-out';
import { slotLagging, tableGrowing, vacuumBehind, walRelayStopped } from './findings/server-rules';
import type { SamplerState } from './sampler/state';

/** Causes before their effects: among findings of one severity, the first becomes the verdict. */
const rules: Rule[] = [
  unreachable,
  lockBlocked,
  relayStopped,
  walRelayStopped,
  slotLagging,
  retryStorm,
  deadGrowing,
  stuckInFlight,
  blockedAggregate,
  draining,
  fallingBehind,
  overdue,
  misMapped,
  vacuumBehind,
  tableGrowing,
];

export interface Assessment {
  headline: Headline;
  detail: HealthDetail;
  findings: Finding[];
}

/** Turns the sampler's state into figures and findings, and notes in `state` when each was raised and which are ruled out. */
export function assess(name: string, settings: SourceSettings, state: SamplerState, at: number): Assessment {
  const known = { state, settings };
  const [headline, detail] = [headlineOf(known), detailOf(known)];
  const facts = { ...known, name, at, headline, figures: detail.figures, raised: new Set<string>() };
  const findings: Finding[] = [];
  const raisedAt: SamplerState['raisedAt'] = {};
  for (const rule of rules) {
    const finding = rule(facts);
    if (!finding) continue;
    facts.raised.add(finding.code);
    const since = (raisedAt[finding.code] = state.raisedAt[finding.code] ?? at);
    findings.push({ ...finding, since: new Date(since).toISOString() });
  }
  state.raisedAt = raisedAt;
  state.ruledOut = ruledOutFindings(facts);
  return { headline, detail, findings };
}
