// What an edit or a correction does to a message's payload and headers.
import { z } from 'zod';
import { text } from './api/endpoint';
import { jsonErrorAt } from './json-error';
import { membersOf, rootSpan, textAt } from './json-spans';
import { limits } from './limits';
import { countOf } from './wording';

export const contentFields = ['payload', 'headers'] as const;
export type ContentField = (typeof contentFields)[number];

const pointer = z.string().regex(/^(\/([^~]|~[01])*)?$/s, 'expected a JSON pointer, such as /currency');

/** One step of an RFC 6902 patch. */
const patchStep = z.discriminatedUnion(
  'op',
  [
    z.object({
      op: z.enum(['add', 'replace', 'test']),
      path: pointer,
      value: z.json({ error: 'expected a value' }),
    }),
    z.object({ op: z.enum(['move', 'copy']), path: pointer, from: pointer }),
    z.object({ op: z.literal('remove'), path: pointer }),
  ],
  { error: 'expected add, remove, replace, move, copy or test' },
);
const patchSteps = z
  .array(patchStep, { error: 'expected a list of steps' })
  .min(1, 'needs a step')
  .max(limits.patchSteps, `may have ${countOf(limits.patchSteps, 'step')} at most`);

/** A step with its value as JSON text, so that `1.10` and a 64-bit integer stay as they were written. */
export const exactPatchStep = z.object({
  op: z.enum(['add', 'remove', 'replace', 'move', 'copy', 'test']),
  path: z.string(),
  from: z.string().optional(),
  value: z.string().optional(),
});
export type PatchStep = z.infer<typeof exactPatchStep>;

/** `line 3, column 14`, of an offset. */
export function describeOffset(whole: string, offset: number): string {
  const lines = whole.slice(0, offset).split('\n');
  return `line ${lines.length}, column ${[...(lines.at(-1) ?? '')].length + 1}`;
}

/** Why a text is not JSON, with the place. Undefined if it is. */
export function whyNotJson(whole: string): string | undefined {
  const at = jsonErrorAt(whole);
  if (at === undefined) return undefined;
  return `is not valid JSON: ${at === whole.length ? 'it ends too soon, at' : 'it goes wrong at'} ${describeOffset(whole, at)}`;
}

const contentText = text
  .refine((value) => value.isWellFormed(), 'must not hold half of a surrogate pair')
  .refine(
    (value) => new TextEncoder().encode(value).length <= limits.editedBytes,
    `may be ${limits.editedBytes / 1024} KiB at most`,
  );

function readPatch(given: string | unknown[], check: z.RefinementCtx): PatchStep[] {
  const whole = typeof given === 'string' ? given : JSON.stringify(given);
  const problem = contentText.safeParse(whole).error?.issues[0]?.message ?? whyNotJson(whole);
  const parsed = problem ? undefined : patchSteps.safeParse(JSON.parse(whole));
  if (problem) check.addIssue({ code: 'custom', message: problem });
  for (const { path, message } of parsed?.error?.issues ?? []) {
    const [index, ...keys] = path;
    const place =
      index === undefined
        ? ''
        : `step ${Number(index) + 1}${keys.map((key) => `, ${String(key)}`).join('')}: `;
    check.addIssue({ code: 'custom', message: place + message });
  }
  const texts = parsed?.data
    ? (membersOf(whole, rootSpan(whole)) ?? []).map(({ start, end }) => whole.slice(start, end))
    : [];
  return (parsed?.data ?? []).map((step, index) =>
    'value' in step
      ? { ...step, value: textAt(texts[index] ?? '', ['value']) }
      : { ...step, value: undefined },
  );
}

/** An RFC 6902 patch, as an array or as its JSON text. */
const patch = z
  .union([z.array(z.unknown()), z.string()], { error: 'expected a list of RFC 6902 steps' })
  .transform(readPatch);

export const contentChangeInput = z
  .strictObject({
    /** The whole new payload of one row. It takes the role that may reveal, and is audited as a reveal. */
    payload: contentText.optional(),
    /** For the payload of each selected row. */
    patch: patch.optional(),
    headers: patch.optional(),
    /** In place of the others: the change of this earlier operation. */
    sameAs: z.uuid().optional(),
  })
  .refine(
    ({ payload, patch: steps }) => payload === undefined || !steps,
    'give `payload` or `patch`, not both',
  )
  .refine(
    ({ sameAs, ...own }) => Object.values(own).some((part) => part !== undefined) !== (sameAs !== undefined),
    'expected `payload`, `patch` or `headers`, or else `sameAs`',
  );

export interface ContentChange {
  payload?: string;
  patch?: PatchStep[];
  headers?: PatchStep[];
}

/** A change as everyone may see it: with masked values, and without the new payload, which the dry run's diff shows. */
export const shownContentChange = z.object({
  replacesPayload: z.boolean(),
  patch: z.array(exactPatchStep),
  headers: z.array(exactPatchStep),
});

/** The header in which a correction names the message that it corrects. */
export const correctsHeader = 'corrects';
