import { expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { sourceHealth } from '@/contract/health';
import { takeQuickReading } from '@/core/health/quick-reading';
import { readHealth } from '@/core/health/read-health';
import { runSamplers } from '@/core/health/run-samplers';
import { openSource, sourcesOf } from './attach';
import { createContexts } from './context';

/** Source settings with which a sampler reads every figure five times a second, however busy the machine. */
export const quickSampling = { sampling: { interval: '200ms', budget: 1, window: '2s' } };

/** Thresholds that a test can wait for. */
const quickThresholds = {
  stoppedAfter: '2s',
  behindAfter: '500ms',
  leaseGrace: '0s',
  claimTimeout: '1s',
  blockedAfter: '1s',
  lockedAfter: '300ms',
  vacuumHeldAfter: '500ms',
};

/** Runs a sampler on one source, named `orders`, until the test ends. */
export async function watchSource(source, thresholds = {}, settings = {}) {
  const contexts = await createContexts(
    {
      orders: { ...quickSampling, ...source, thresholds: { ...quickThresholds, ...thresholds } },
    },
    settings,
  );
  const stop = contexts.run(runSamplers);
  const health = () => readHealth(contexts.system, 'orders');
  const codes = async () => (await health()).findings.map(({ code }) => code);

  /** The first reading for which `holds` is true. */
  async function until(holds) {
    let reading;
    await expect.poll(async () => (reading = await health()), { interval: 100 }).toSatisfy(holds);
    return reading;
  }

  /** The first reading that has this finding. Its parts agree with each other, as those of two readings may not. */
  async function raising(code) {
    const withCode = (finding) => finding.code === code;
    const { findings, verdict } = await until((reading) => reading.findings.some(withCode));
    return { finding: findings.find(withCode), codes: findings.map((finding) => finding.code), verdict };
  }
  return {
    ...contexts,
    stop,
    health,
    codes,
    until,
    /** A reading that began after this call. */
    next() {
      const now = contexts.system.now().toISOString();
      return until(({ sampledAt }) => sampledAt > now);
    },
    raising,
    finding: async (code) => (await raising(code)).finding,
    cleared: (code) => until(({ findings }) => findings.every((finding) => finding.code !== code)),
  };
}

/** One reading of a source as the config would have it, as `status` takes it. */
export async function quickReading(settings, walkMs) {
  const source = await openSource('orders', sourcesOf(stringify({ sources: { orders: settings } })).orders);
  return sourceHealth.parse(
    await takeQuickReading(source, new Date(), walkMs).finally(() => source.outbox.close()),
  );
}

export const findingIn = ({ findings }, code) => findings.find((finding) => finding.code === code);

/** The source once a finding's YAML has been pasted into it. */
export const mended = (source, { yaml }) => ({ ...source, ...parse(yaml) });
