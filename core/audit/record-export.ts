import { isConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import { loggableError } from '@/core/loggable-error';
import { recordAuditAlone } from './record-audit';

interface Export {
  subject: 'audit' | 'message';
  source?: string;
  detail: Record<string, unknown>;
}

/**
 * Passes an export's chunks on, between two audit entries that share an `export` id. The first is committed before
 * anything is read. The second says whether the export finished.
 */
export async function* recordExport(
  context: Context,
  { subject, source, detail }: Export,
  chunks: AsyncIterable<string>,
): AsyncGenerator<string> {
  const id = crypto.randomUUID();
  const record = (event: string, outcome: object): Promise<void> =>
    recordAuditAlone(context, {
      action: `${subject}.${event}`,
      source,
      detail: { ...outcome, ...detail, export: id },
    });

  await record('exported', { outcome: 'started' });
  // It stays 'cancelled' if the reader goes away.
  let end: { outcome: 'cancelled' | 'finished' | 'failed'; code?: string } = { outcome: 'cancelled' };
  try {
    yield* chunks;
    end = { outcome: 'finished' };
  } catch (error) {
    // The code alone, because a source's error text can quote a row.
    end = { outcome: 'failed', code: isConsoleError(error) ? error.code : 'internal' };
    throw error;
  } finally {
    await record(end.outcome === 'finished' ? 'exportFinished' : 'exportFailed', end).catch(
      (error: unknown) =>
        context.log.error(
          { error: loggableError(error) },
          'The end of an export could not be recorded in the audit log',
        ),
    );
  }
}
