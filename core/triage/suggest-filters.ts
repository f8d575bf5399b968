import { messageEndpoints } from '@/contract/api/messages';
import { spellPath } from '@/contract/filter/filter';
import { type JsonNode, jsonTree } from '@/contract/json-tree';
import { maskMark } from '@/contract/masking';
import { defineAction } from '@/core/action';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { unlessTimedOut } from '@/outbox/source-error';
import { maskerFor } from '@/core/masking/masker';
import { askSomeMembers } from './groups/some-members';
import { shownValue } from './message/shown-value';

const sampledRows = 200;
const sampledMembers = 5;
const sampledText = 2000;
const deepestPath = 5;
const mostSuggested = 200;
const sampledFields = ['type', 'payload', 'headers'] as const;

/** The paths to a document's scalars, with the first element standing for each array. */
function pathsIn(node: JsonNode | undefined, path: string[] = []): string[][] {
  if (!node || path.length > deepestPath) return [];
  if (!node.children) return path.length === 0 || node.text === `"${maskMark}"` ? [] : [path];
  const children = node.text === '[' ? node.children.slice(0, 1) : node.children;
  return children.flatMap((child) => pathsIn(child, [...path, child.key ?? '0']));
}

function usable(texts: string[]): string[] {
  return [...new Set(texts)]
    .filter((text) => !text.includes(maskMark) && text.length <= 200)
    .sort()
    .slice(0, mostSuggested);
}

export const suggestFilters = defineAction(
  messageEndpoints.suggestFilters,
  async (context, { name, state }) => {
    const source = requireSourceOrGroup(context, name);
    const masker = maskerFor(source.settings);
    const options = { rows: sampledRows, longest: sampledText, timeoutMs: 1000 };
    const samples = await askSomeMembers(source, sampledMembers, ({ outbox }) =>
      unlessTimedOut(outbox.messages.sample(state, [...sampledFields], options)),
    );
    const rows = samples.flatMap((sample) => sample ?? []);

    const textsOf = (field: (typeof sampledFields)[number]): string[] =>
      rows.flatMap(
        (values) =>
          shownValue(values[sampledFields.indexOf(field)], (text) => masker.field(field, text))?.text ?? [],
      );
    const paths = (['payload', 'headers'] as const).flatMap((field) =>
      textsOf(field)
        .flatMap((text) => pathsIn(jsonTree(text)))
        .filter((path) => !masker.hides(field, path))
        .map((path) => spellPath(field, path)),
    );
    return { types: usable(textsOf('type')), paths: usable(paths) };
  },
);
