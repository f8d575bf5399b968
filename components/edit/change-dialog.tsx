import { type ReactNode, useState } from 'react';
import { useDryRun } from '@/components/operations/use-dry-run';
import { Button } from '@/components/ui/button';
import { FormDialog } from '@/components/ui/form-dialog';
import { meantAsJson } from '@/contract/json-error';
import { kindTraits, type OperationKind } from '@/contract/kinds';
import type { Selection } from '@/contract/operation';
import { EditorField } from './editor-field';

export interface EditablePayload {
  /** Unmasked. Absent if it cannot be edited as a whole, for the reason in `whyNot`. */
  text?: string;
  whyNot?: string;
}

interface ChangeDialogProps {
  title: string;
  source: string;
  kind: OperationKind;
  select: Selection;
  /** Of the one selected row. */
  payload?: EditablePayload;
  onClose: () => void;
}

const examples = {
  patch: '[{ "op": "replace", "path": "/currency", "value": "EUR" }]',
  headers: '[{ "op": "add", "path": "/schema-version", "value": "2" }]',
};

export function ChangeDialog({
  title,
  source,
  kind,
  select,
  payload,
  onClose,
}: ChangeDialogProps): ReactNode {
  const dryRun = useDryRun();
  // The text that it opened with stays, although the row may be read again meanwhile.
  const [stored] = useState(payload?.text);
  const [texts, setTexts] = useState({ payload: stored, patch: '', headers: '' });
  const [changesHeaders, setChangesHeaders] = useState(false);
  const setText = (name: keyof typeof texts) => (text: string) =>
    setTexts((earlier) => ({ ...earlier, [name]: text }));
  const change = {
    payload: texts.payload === stored ? undefined : texts.payload,
    patch: texts.patch.trim() || undefined,
    headers: texts.headers.trim() || undefined,
  };
  const effect = kindTraits[kind].makesNewMessages
    ? 'A changed copy is sent under a new message id, and the original stays.'
    : `The message id stays${select.state === 'dead' ? ', and each edited row is replayed' : ''}.`;
  return (
    <FormDialog
      wide
      title={title}
      description={`${effect} Nothing changes until the dry run is submitted and approved.`}
      submitLabel="Start the dry run"
      disabled={Object.values(change).every((part) => part === undefined)}
      request={{ ...dryRun, isPending: dryRun.isPending || dryRun.isSuccess }}
      onSubmit={() => dryRun.mutate({ source, kind, select, change })}
      onClose={onClose}
    >
      {stored === undefined ? (
        <EditorField
          label="Patch for the payload"
          hint={`${payload?.whyNot ?? ''} A JSON Patch (RFC 6902). Rows that it does not fit are listed and left out.`}
          initial=""
          example={examples.patch}
          isJson
          onChange={setText('patch')}
        />
      ) : (
        <EditorField
          label="Payload"
          hint="Whatever you do not change stays exactly as it is."
          initial={stored}
          isJson={new RegExp(meantAsJson).test(stored)}
          onChange={setText('payload')}
        />
      )}
      {changesHeaders ? (
        <EditorField
          label="Patch for the headers"
          hint="A JSON Patch (RFC 6902)."
          initial=""
          example={examples.headers}
          isJson
          onChange={setText('headers')}
        />
      ) : (
        <div>
          <Button size="sm" variant="ghost" onClick={() => setChangesHeaders(true)}>
            Change the headers too
          </Button>
        </div>
      )}
    </FormDialog>
  );
}
