'use client';

import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { capitalize } from '@/components/ui/format';
import { Notice } from '@/components/ui/notice';
import { Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import { type DoctorReport, type Severity, summaryOf } from '@/contract/api/doctor';
import { CheckList, severityMarks } from './check-list';

const sections: { title: string; description?: string; severities: Severity[] }[] = [
  {
    title: 'To mend',
    description: "The console runs none of this SQL: it is for the table's owner.",
    severities: ['error', 'warning'],
  },
  { title: 'Worth knowing', severities: ['note'] },
  { title: 'Passed', severities: ['ok'] },
];

function Report({ report, action }: { report: DoctorReport; action: ReactNode }): ReactNode {
  const worst = report.checks[0]?.severity;
  const { tone } = severityMarks[worst === 'error' || worst === 'warning' ? worst : 'ok'];
  return (
    <>
      <Notice tone={tone} role="status" title={capitalize(summaryOf(report))} action={action}>
        Checked against the database <Time value={report.checkedAt} />.
      </Notice>
      {sections.map(({ title, description, severities }) => {
        const checks = report.checks.filter(({ severity }) => severities.includes(severity));
        if (checks.length === 0) return null;
        return (
          <Card key={title} title={title} description={checks.some(({ sql }) => sql) && description} flush>
            <CheckList checks={checks} />
          </Card>
        );
      })}
    </>
  );
}

export function DoctorScreen({ name }: { name: string }): ReactNode {
  // Each run reads the source's table, so only a person starts one.
  const query = useApi(
    'runDoctor',
    { name },
    { refetchInterval: false, refetchOnWindowFocus: false, refetchOnReconnect: false },
  );
  const action = (
    <Button icon={RefreshCw} busy={query.isFetching} onClick={() => void query.refetch()}>
      Check again
    </Button>
  );
  return <Loaded query={query}>{(report) => <Report report={report} action={action} />}</Loaded>;
}
