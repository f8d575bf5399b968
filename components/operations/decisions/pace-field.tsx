import type { ReactNode } from 'react';
import { Field, Input } from '@/components/ui/fields';
import type { FormValues } from '@/components/ui/form';

export function PaceField({ rowsPerSecond }: { rowsPerSecond: number | null }): ReactNode {
  return (
    <Field label="Rows a second" hint="Empty for no limit.">
      <Input
        name="rowsPerSecond"
        type="number"
        min={0.01}
        max={1_000_000}
        step="any"
        defaultValue={rowsPerSecond ?? ''}
      />
    </Field>
  );
}

export function paceOf(valueOf: FormValues): number | null {
  return valueOf('rowsPerSecond') === '' ? null : Number(valueOf('rowsPerSecond'));
}
