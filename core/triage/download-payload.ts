import { messageEndpoints } from '@/contract/api/messages';
import { ConsoleError } from '@/contract/errors';
import { looksLikeJson } from '@/contract/json-tokens';
import { limits } from '@/contract/limits';
import { piecesOf } from '@/contract/long-text';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { readValues } from '@/outbox/postgres/messages/values';
import { startExport } from '@/core/export-slots';
import { readLongValue } from './export/long-value';
import { maskerFor } from '@/core/masking/masker';
import { locateMessage } from './message/locate-message';

export const downloadPayload = defineAction(
  messageEndpoints.downloadPayload,
  async (context, { name, ...address }) => {
    const source = requireSource(context, name);
    const { scope, expression, value } = await source.read(async (transaction, mapping) => {
      const { scope } = await locateMessage(transaction, mapping, address);
      const expression = scope.columns.payload;
      const [row] = await readValues(transaction, scope, [{ expression, most: limits.valueShown }], 1);
      const value = row?.values[0];
      if (!expression || !value) throw new ConsoleError('not-found', 'This message has no payload.');
      return { scope, expression, value };
    });

    async function* content(): AsyncGenerator<string | Uint8Array> {
      const masker = maskerFor(source.settings);
      const text = value.cut
        ? masker.longField('payload', await readLongValue(source, scope, expression, value))
        : masker.field('payload', value.text);
      let isHex: boolean | undefined;
      for await (const piece of piecesOf(text ?? '')) {
        isHex ??= value.binary && piece.startsWith('\\x');
        yield isHex ? Buffer.from(piece.replace('\\x', ''), 'hex') : piece;
      }
    }
    const extension = value.binary ? 'bin' : looksLikeJson(value.text) ? 'json' : 'txt';
    return {
      filename: `${name}-${address.id.slice(0, 100)}.${extension}`,
      contentType: 'application/octet-stream',
      chunks: await startExport(content()),
    };
  },
);
