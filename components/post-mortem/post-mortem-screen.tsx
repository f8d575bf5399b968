'use client';

import { keepPreviousData } from '@tanstack/react-query';
import { FileClock } from 'lucide-react';
import { parseAsArrayOf, parseAsString, useQueryStates } from 'nuqs';
import { type ReactNode, useState } from 'react';
import { downloadUrl } from '@/components/api/client';
import { useApi } from '@/components/api/hooks';
import { DownloadButton } from '@/components/ui/download';
import { Field } from '@/components/ui/fields';
import { LocalTimeInput } from '@/components/ui/local-time-input';
import { Notice } from '@/components/ui/notice';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import { hour, minute } from '@/contract/duration';
import { PastAlerts, PastFindings, PastOperations } from './records';
import { SourceAccount } from './source-account';
import { SourceChooser } from './source-chooser';

const parameters = {
  sources: parseAsArrayOf(parseAsString).withDefault([]),
  from: parseAsString,
  to: parseAsString,
};

export function PostMortemScreen(): ReactNode {
  const [{ sources, from: chosenFrom, to }, setParameters] = useQueryStates(parameters);
  const [defaultFrom] = useState(() =>
    new Date(Math.ceil(Date.now() / minute) * minute - 6 * hour).toISOString(),
  );
  const from = chosenFrom ?? defaultFrom;
  const input = { sources: sources.join(), from, to: to ?? undefined };
  const isChosen = sources.length > 0;
  const query = useApi('getPostMortem', input, {
    enabled: isChosen,
    placeholderData: keepPreviousData,
    refetchInterval: to === null && 15_000,
  });
  return (
    <Page
      title="Post-mortem"
      description="What happened in a range of time, and what was done about it."
      actions={
        isChosen &&
        query.isSuccess && (
          <DownloadButton href={downloadUrl('downloadPostMortem', input)}>Markdown</DownloadButton>
        )
      }
    >
      <div className="flex flex-wrap items-start gap-3">
        <Field label="From">
          <LocalTimeInput value={from} onChange={(time) => time && setParameters({ from: time })} />
        </Field>
        <Field label="To" hint="If empty, up to now.">
          <LocalTimeInput value={to} onChange={(time) => setParameters({ to: time })} />
        </Field>
        {/* The start goes into the address too, so that a copied link means the same range tomorrow. */}
        <SourceChooser chosen={sources} onChange={(names) => setParameters({ sources: names, from })} />
      </div>
      {isChosen ? (
        <Loaded query={query}>
          {(report) => (
            <>
              {report.gaps.map((gap) => (
                <Notice key={gap} tone="warn">
                  {gap}
                </Notice>
              ))}
              {report.sources.map((account) => (
                <SourceAccount key={account.source} account={account} operations={report.operations} />
              ))}
              <PastFindings findings={report.findings} />
              <PastAlerts alerts={report.alerts} />
              <PastOperations operations={report.operations} />
            </>
          )}
        </Loaded>
      ) : (
        <Empty icon={FileClock} title="Add the sources that the incident touched" />
      )}
    </Page>
  );
}
