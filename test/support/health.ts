import { expect } from 'vitest';
import { readHealth } from '@/core/health/read-health';
import { runSamplers } from '@/core/health/run-samplers';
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
export async function watchSource(source, thresholds = {}) {
  const contexts = await createContexts({
    orders: { ...quickSampling, ...source, thresholds: { ...quickThresholds, ...thresholds } },
  });
  const stop = contexts.run(runSamplers);
  const health = () => readHealth(contexts.system, 'orders');
  const codes = async () => (await health()).findings.map(({ code }) => code);

  /** The first reading for which `holds` is true. */
  async function until(holds) {
    let reading;
    await expect.poll(async () => (reading = await health()), { interval: 100 }).toSatisfy(holds);
    return reading;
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
    async finding(code) {
      const withCode = (finding) => finding.code === code;
      return (await until(({ findings }) => findings.some(withCode))).findings.find(withCode);
    },
    cleared: (code) => until(({ findings }) => findings.every((finding) => finding.code !== code)),
  };
}
