import type { SourceSettings } from '@/contract/config/source';
import type { Finding, HealthDetail } from '@/contract/health';
import { detailOf, type Headline, headlineOf } from './figures';
import { lockBlocked, misMapped, unreachable } from './findings/access-rules';
import type { Rule } from './findings/facts';
import { draining, fallingBehind, overdue, relayStopped } from './findings/flow-rules';
import { blockedAggregate, deadGrowing, retryStorm, stuckInFlight } from './findings/row-rules';
import { slotLagging, tableGrowing, vacuumBehind, walRelayStopped } from './findings/server-rules';
import type { Memory } from './sampler/memory';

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

/** Turns what a sampler knows into figures and findings, and notes in `memory` when each finding was raised. */
export function assess(name: string, settings: SourceSettings, memory: Memory, at: number): Assessment {
  const known = { memory, settings };
  const [headline, detail] = [headlineOf(known), detailOf(known)];
  const facts = { ...known, name, at, headline, figures: detail.figures, raised: new Set<string>() };
  const findings: Finding[] = [];
  const raisedAt: Memory['raisedAt'] = {};
  for (const rule of rules) {
    const finding = rule(facts);
    if (!finding) continue;
    facts.raised.add(finding.code);
    const since = (raisedAt[finding.code] = memory.raisedAt[finding.code] ?? at);
    findings.push({ ...finding, since: new Date(since).toISOString() });
  }
  memory.raisedAt = raisedAt;
  return { headline, detail, findings };
}
