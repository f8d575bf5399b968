import type { ReactNode } from 'react';
import { useRoleRefusal } from '@/components/api/session';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Field, Select } from '@/components/ui/fields';
import { Form, type FormValues } from '@/components/ui/form';
import { ErrorNotice } from '@/components/ui/notice';
import { Prose } from '@/components/ui/prose';
import { type ColumnProblem, describeColumnProblem } from '@/contract/column-problem';
import type { Operation, Selection } from '@/contract/operation';
import { useDryRun } from './use-dry-run';

interface Choice {
  label: string;
  select: Pick<Selection, 'columns' | 'convert'>;
}

function choicesFor({ column, target, problem, type, candidates }: ColumnProblem): Choice[] {
  const canConvert = type !== null && problem !== 'generated';
  return [
    ...(canConvert ? [{ label: `Convert them to ${type}`, select: { convert: { [target]: type } } }] : []),
    ...candidates.map((name) => ({
      label: `Put them into ${name}`,
      select: { columns: { [column]: name } },
    })),
    { label: 'Give them up', select: { columns: { [column]: null } } },
  ];
}

function withChoices({ select, columnProblems }: Operation, valueOf: FormValues): Selection {
  return columnProblems.reduce((chosen, problem, index) => {
    const { columns, convert } = choicesFor(problem)[Number(valueOf(`choice${index}`))]?.select ?? {};
    return {
      ...chosen,
      ...(columns && { columns: { ...chosen.columns, ...columns } }),
      ...(convert && { convert: { ...chosen.convert, ...convert } }),
    };
  }, select);
}

/** On the failed dry run of a restore, a recall or a resend: asks what to do with each column that no longer fits the table. */
export function ColumnChoices({ operation }: { operation: Operation }): ReactNode {
  const { source, kind, status, columnProblems } = operation;
  const dryRun = useDryRun();
  const roleRefusal = useRoleRefusal('operator', source);
  if (status !== 'failed' || columnProblems.length === 0 || roleRefusal) return null;
  return (
    <Card title="Columns that have changed" description="The approver sees what you choose.">
      <Form onSubmit={(valueOf) => dryRun.mutate({ source, kind, select: withChoices(operation, valueOf) })}>
        {columnProblems.map((problem, index) => (
          <Field
            key={problem.column}
            label={`Archived values of ${problem.column}`}
            hint={<Prose>{describeColumnProblem(problem)}</Prose>}
          >
            <Select name={`choice${index}`} required defaultValue="">
              <option value="" disabled>
                Choose…
              </option>
              {choicesFor(problem).map(({ label }, choice) => (
                <option key={label} value={choice}>
                  {label}
                </option>
              ))}
            </Select>
          </Field>
        ))}
        <ErrorNotice error={dryRun.error} />
        <Button type="submit" variant="primary" busy={dryRun.isPending || dryRun.isSuccess}>
          Start a dry run with these choices
        </Button>
      </Form>
    </Card>
  );
}
