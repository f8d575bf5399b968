import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import {
  type Certificate,
  certificateVerdict,
  erasedLabels,
  leavesNothing,
  remainingLabels,
  tallyOf,
} from '@/contract/erasure';
import type { Tally } from '@/contract/operation';
import { formatCount } from '@/contract/quantities';

function Counts({ title, tally }: { title: string; tally: Tally }): ReactNode {
  if (tally.length === 0) return null;
  return (
    <div>
      <h3 className="text-xs text-muted">{title}</h3>
      <ul aria-label={title} className="divide-y">
        {tally.map(({ label, count }) => (
          <li key={label} className="flex justify-between gap-4 py-1.5 last:pb-0">
            {label} <span className="font-medium tabular-nums">{formatCount(count)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function CertificateCard({ certificate }: { certificate: Certificate }): ReactNode {
  const { at, erased, remaining, outOfReach } = certificate;
  return (
    <Card title="Certificate of erasure" description={<Time value={at} />}>
      <div className="flex flex-col gap-4">
        <Notice tone={leavesNothing(certificate) ? 'good' : 'warn'}>{certificateVerdict(certificate)}</Notice>
        <Counts
          title="Still there"
          tally={tallyOf(remaining, remainingLabels).filter(({ count }) => count > 0)}
        />
        <Counts title="Erased" tally={tallyOf(erased, erasedLabels)} />
        <div>
          <h3 className="mb-1 text-xs text-muted">Out of the console’s reach</h3>
          <ul aria-label="Out of reach" className="list-disc gap-x-10 pl-4 sm:columns-2">
            {outOfReach.map((place) => (
              <li key={place} className="break-inside-avoid py-0.5">
                {place}
              </li>
            ))}
          </ul>
        </div>
      </div>
    </Card>
  );
}
