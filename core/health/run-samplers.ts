import type { Context } from '@/core/context';

export async function runSamplers(context: Context, signal: AbortSignal): Promise<void> {
  context.log.debug({ aborted: signal.aborted }, 'No sampler yet');
}
