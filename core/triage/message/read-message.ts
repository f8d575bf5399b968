import type { Message, ShownValue } from '@/contract/message';
import { type Masker, maskerFor } from '@/core/masking/masker';
import type { Source } from '@/core/sources/source';
import type { StoredMessage, StoredValue } from '@/outbox/messages';
import type { Field } from '@/outbox/row-query';
import { shownValue } from './shown-value';
import { maskedSummary } from './summary';
import { traceUrlOf } from './trace-url';

function present(
  { settings }: Source,
  stored: StoredMessage,
  masker: Pick<Masker, 'field' | 'column'>,
): Message {
  let masked = false;
  function shown(
    value: StoredValue | null | undefined,
    mask: (text: string) => string | null,
  ): ShownValue | null {
    return shownValue(value, (text) => {
      const result = mask(text);
      masked ||= result !== text;
      return result;
    });
  }
  const field = (name: Field): ShownValue | null =>
    shown(stored.fields.get(name), (text) => masker.field(name, text));
  const label = (name: Field): string | null => field(name)?.text ?? null;
  const payload = field('payload');
  const message = {
    ...maskedSummary(settings, stored.summary),
    type: masker.field('type', stored.summary.type),
    aggregate: masker.field('aggregate', stored.summary.aggregate),
    messageId: label('messageId'),
    correlationId: label('correlationId'),
    aggregateType: label('aggregateType'),
    sequence: label('sequence'),
    schemaVersion: label('schemaVersion'),
    leaseUntil: label('leaseUntil'),
    payload: payload?.text ?? null,
    payloadForm: payload && { encoding: payload.encoding, bytes: payload.bytes, cut: payload.cut },
    headers: field('headers'),
    error: field('error'),
    columns: stored.columns.map(({ name, type, value }) => ({
      name,
      type,
      value: shown(value, (text) => masker.column(name, text)),
    })),
  };
  return { ...message, masked, traceUrl: traceUrlOf(settings.traceUrl, message) };
}

export function maskedMessage(source: Source, stored: StoredMessage): Message {
  return present(source, stored, maskerFor(source.settings));
}

export function revealedMessage(source: Source, stored: StoredMessage): Message {
  const asStored = (_: string, text: string | null): string | null => text;
  // A revealed value must not travel on to the tracing system in a link.
  const { traceUrl } = maskedMessage(source, stored);
  return { ...present(source, stored, { field: asStored, column: asStored }), traceUrl };
}
