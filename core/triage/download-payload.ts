import { messageEndpoints } from '@/contract/api/messages';
import { ConsoleError } from '@/contract/errors';
import { looksLikeJson } from '@/contract/json-tokens';
import { limits } from '@/contract/limits';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { readValues } from '@/outbox/messages/values';
import { startExport } from '@/core/export-slots';
import { wholeText } from './export/whole-value';
import { maskerFor } from './masking/masker';
import { locateMessage } from './message/locate-message';
import { bytesOf } from './message/shown-value';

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
      const text = await maskerFor(source.settings).largeField(
        'payload',
        await wholeText(source, scope, expression, value),
      );
      yield (value.binary && bytesOf(text)) || text;
    }
    const extension = value.binary ? 'bin' : looksLikeJson(value.text) ? 'json' : 'txt';
    return {
      filename: `${name}-${address.id.slice(0, 100)}.${extension}`,
      contentType: 'application/octet-stream',
      chunks: await startExport(content()),
    };
  },
);
