import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { FigureValue } from '@/components/ui/figure';
import { Notice } from '@/components/ui/notice';
import { StoredText } from '@/components/ui/stored-text';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { CheckReport } from '@/contract/api/reconciliation';

function Verdict({ violations, severity }: Pick<CheckReport, 'violations' | 'severity'>): ReactNode {
  if (violations.value === null) return <Badge>Unknown</Badge>;
  if (violations.value === 0) return <Badge tone="good">No violations</Badge>;
  return (
    <Badge tone={severity === 'critical' ? 'bad' : 'warn'}>
      Violations: <FigureValue figure={violations} />
    </Badge>
  );
}

export function CheckCard({
  name,
  description,
  severity,
  problem,
  violations,
  columns,
  rows,
}: CheckReport): ReactNode {
  return (
    <Card
      title={`Check: ${name}`}
      description={violations.at && <Time value={violations.at} />}
      actions={<Verdict violations={violations} severity={severity} />}
      flush
    >
      {(description || problem) && (
        <div className="flex flex-col gap-2 px-4 py-3">
          {description && <p className="text-muted">{description}</p>}
          {problem && <Notice tone="bad">{problem}</Notice>}
        </div>
      )}
      {rows.length < (violations.value ?? 0) && (
        <p className="px-4 pb-2 text-xs text-muted">The first {rows.length} are listed; scroll for them.</p>
      )}
      {rows.length > 0 && (
        <div
          className="max-h-80 overflow-y-auto"
          tabIndex={0}
          role="group"
          aria-label={`First violations of ${name}`}
        >
          <Table
            label={`Violations of ${name}`}
            head={columns.map((column, index) => (
              <Th key={index}>{column}</Th>
            ))}
          >
            {rows.map((row, rowIndex) => (
              <Tr key={rowIndex}>
                {row.map((text, index) => (
                  <Td key={index}>
                    <StoredText value={text} />
                  </Td>
                ))}
              </Tr>
            ))}
          </Table>
        </div>
      )}
    </Card>
  );
}
