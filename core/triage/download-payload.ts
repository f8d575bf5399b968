import { messageEndpoints } from '@/contract/api/messages';
import { ConsoleError } from '@/contract/errors';
import { looksLikeJson } from '@/contract/json-tokens';
import { piecesOf } from '@/contract/long-text';
import { defineAction } from '@/core/action';
import { startExport } from '@/core/export-slots';
import { maskerFor } from '@/core/masking/masker';
import type { ExportedValue } from '@/outbox/messages';
import { readLongValue } from './export/long-value';
import { locateMessage } from './groups/member-ids';

export const downloadPayload = defineAction(
  messageEndpoints.downloadPayload,
  async (context, { name, ...given }) => {
    const { source, address } = locateMessage(context, name, given);
    const payload = await source.outbox.messages.payload(address);
    if (!payload) throw new ConsoleError('not-found', 'This message has no payload.');

    async function* content(value: ExportedValue): AsyncGenerator<string | Uint8Array> {
      const masker = maskerFor(source.settings);
      const text = value.cut
        ? masker.longField('payload', await readLongValue(value))
        : masker.field('payload', value.text);
      let isHex: boolean | undefined;
      for await (const piece of piecesOf(text ?? '')) {
        isHex ??= value.binary && piece.startsWith('\\x');
        yield isHex ? Buffer.from(piece.replace('\\x', ''), 'hex') : piece;
      }
    }
    const extension = payload.binary ? 'bin' : looksLikeJson(payload.text) ? 'json' : 'txt';
    return {
      filename: `${source.name}-${address.id.slice(0, 100)}.${extension}`,
      contentType: 'application/octet-stream',
      chunks: await startExport(content(payload)),
    };
  },
);
