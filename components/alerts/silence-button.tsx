import { BellOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApiMutation } from '@/components/api/hooks';
import { useRoleRefusals } from '@/components/api/session';
import { useSourceNames } from '@/components/api/source-names';
import { DialogButton } from '@/components/ui/dialog-button';
import { Field, Select } from '@/components/ui/fields';
import { FormDialog, ReasonField } from '@/components/ui/form-dialog';

interface SilenceProps {
  rules: string[];
  /** What the form starts with. */
  source?: string;
  rule?: string;
}

const spans = ['30 minutes', '2 hours', '8 hours', '1 day', '7 days'];
const optionsOf = (names: string[]): ReactNode => names.map((name) => <option key={name}>{name}</option>);

function SilenceDialog({ rules, source, rule, onClose }: SilenceProps & { onClose: () => void }): ReactNode {
  const start = useApiMutation('startSilence', { onSuccess: onClose });
  const refusalOn = useRoleRefusals('operator');
  const sources = useSourceNames().filter((name) => !refusalOn(name));
  return (
    <FormDialog
      title="Silence alerts"
      description="Nothing new is sent until the silence ends. Alerts that are still firing are sent when it ends."
      submitLabel="Start the silence"
      request={start}
      onSubmit={(valueOf) =>
        start.mutate({
          name: valueOf('source'),
          rule: valueOf('rule') || null,
          for: valueOf('for'),
          reason: valueOf('reason'),
        })
      }
      onClose={onClose}
    >
      <div className="grid gap-3 sm:grid-cols-3">
        <Field label="Source">
          <Select name="source" defaultValue={source}>
            {optionsOf(sources)}
          </Select>
        </Field>
        <Field label="Rule">
          <Select name="rule" defaultValue={rule}>
            <option value="">Every rule</option>
            {optionsOf(rules)}
          </Select>
        </Field>
        <Field label="For">
          <Select name="for" defaultValue="2 hours">
            {optionsOf(spans)}
          </Select>
        </Field>
      </div>
      <ReasonField />
    </FormDialog>
  );
}

export function SilenceButton(props: SilenceProps): ReactNode {
  const refusalOn = useRoleRefusals('operator');
  const mayOnSome = useSourceNames().some((name) => !refusalOn(name));
  return (
    <DialogButton
      size="sm"
      icon={BellOff}
      label={props.source ? 'Silence…' : 'Start a silence…'}
      unavailable={!props.source && mayOnSome ? null : refusalOn(props.source)}
    >
      {(close) => <SilenceDialog {...props} onClose={close} />}
    </DialogButton>
  );
}
