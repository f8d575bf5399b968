import { BookOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { MemberLinks } from '@/components/members/member-links';
import { OperationButton } from '@/components/operations/operation-button';
import { StateMark } from '@/components/ui/badge';
import { LinkButton } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { CodeBlock, Id } from '@/components/ui/copy';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { type Finding, type Health, sourcePath } from '@/contract/health';
import { levels } from './levels';
import { Prose } from '@/components/ui/prose';

function Rows({ source, rows }: { source: string; rows: NonNullable<Finding['rows']> }): ReactNode {
  return (
    <ul className="flex flex-col gap-1">
      {rows.map(({ id, state, note }) => (
        <li key={id} className="flex flex-wrap items-center gap-x-1">
          <Id value={id}>
            <Link
              href={sourcePath(source, `/messages?${new URLSearchParams({ state, message: id })}`)}
              className="link"
            >
              {id}
            </Link>
          </Id>
          <span className="text-muted">{note}</span>
        </li>
      ))}
    </ul>
  );
}

function FindingItem({
  source,
  group,
  finding,
}: {
  source: string;
  group?: string;
  finding: Finding;
}): ReactNode {
  const { code, severity, message, evidence, rows, sql, yaml, repairs, nextStep, link, since, members } =
    finding;
  return (
    <li className="flex gap-2.5 p-4">
      <span className="mt-0.75">
        <StateMark {...levels[severity]} />
      </span>
      <div className="grid min-w-0 grow gap-x-8 gap-y-3 wrap-anywhere lg:grid-cols-[3fr_2fr]">
        <div className="flex min-w-0 flex-col gap-1.5">
          <div>
            <h3 className="text-base font-medium">
              <Prose>{message}</Prose>
            </h3>
            <p className="text-xs text-muted">
              <span className="font-mono">{code}</span>
              {since && (
                <>
                  {' · raised '}
                  <Time value={since} />
                </>
              )}
            </p>
          </div>
          {members && (
            <MemberLinks
              group={source}
              members={members.worst.map((member) => ({ member }))}
              total={members.count}
            />
          )}
          {evidence.length > 0 && (
            <ul className="wrap-anywhere text-muted">
              {evidence.map((line, index) => (
                <li key={index}>
                  <Prose>{line}</Prose>
                </li>
              ))}
            </ul>
          )}
          {rows && rows.length > 0 && <Rows source={source} rows={rows} />}
          {sql && <CodeBlock code={sql} label="SQL" />}
          {yaml && (
            <div className="flex min-w-0 flex-col gap-1">
              <p className="text-xs text-muted">
                <Prose>{`Under \`sources.${group ?? source}\`, in place of the same keys. It takes a restart.`}</Prose>
              </p>
              <CodeBlock code={yaml} label="YAML" />
            </div>
          )}
        </div>
        <div className="flex min-w-0 flex-col gap-2">
          <p>
            <span className="block text-xs/5.5 font-medium text-muted">Next step</span>
            <Prose>{nextStep}</Prose>
          </p>
          <div className="flex flex-wrap gap-2">
            {repairs?.map(({ kind, select }) => (
              <OperationButton
                key={kind}
                source={source}
                kind={kind}
                select={select}
                count={select.ids.length}
                size="sm"
              />
            ))}
            {link && (
              <LinkButton href={link.path} size="sm">
                {link.label}
              </LinkButton>
            )}
            <LinkButton
              href={`/runbook#${code}`}
              aria-label={`Runbook for ${code}`}
              size="sm"
              icon={BookOpen}
            >
              Runbook
            </LinkButton>
          </div>
        </div>
      </div>
    </li>
  );
}

/** The findings, under a notice with the verdict unless the first finding has the same message. */
export function Findings({
  health: { name, group, verdict, findings, dead, stale },
}: {
  health: Health;
}): ReactNode {
  const action = !stale && !!dead.value && (
    <LinkButton href={sourcePath(name, '/messages?state=dead')} size="sm">
      See their causes
    </LinkButton>
  );
  return (
    <>
      {findings[0]?.message !== verdict.message && (
        <Notice tone={levels[verdict.level].tone} title={<Prose>{verdict.message}</Prose>} action={action} />
      )}
      {findings.length > 0 && (
        <Card title={stale ? 'Findings of the last reading' : 'Findings'} flush>
          <ul className="divide-y">
            {findings.map((finding, index) => (
              <FindingItem key={`${finding.code} ${index}`} source={name} group={group} finding={finding} />
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}
