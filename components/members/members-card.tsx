import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { levels, tally } from '@/components/health/levels';
import { refreshMs } from '@/components/health/use-health';
import { StateMark } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { Input } from '@/components/ui/fields';
import { hasWords } from '@/components/ui/has-words';
import { Link } from '@/components/ui/link';
import { Prose } from '@/components/ui/prose';
import { Loaded, NoMatch } from '@/components/ui/states';
import { Segmented } from '@/components/ui/tabs';
import { type MemberHealth, type MembersSummary, sourcePath } from '@/contract/health';
import { formatCount } from '@/contract/quantities';
import { describeMeasure, HeatMap, type Measure, measures } from './heat-map';

const views = ['verdict', ...(Object.keys(measures) as Measure[])] as const;
const parameters = {
  member: parseAsString.withDefault(''),
  by: parseAsStringLiteral(views).withDefault('verdict'),
};
const mostListed = 10;

function WorstMembers({ members, measure }: { members: MemberHealth[]; measure?: Measure }): ReactNode {
  const valueOf = (health: MemberHealth): number => (measure && health[measure].value) ?? 0;
  const worst = measure
    ? members.filter((health) => valueOf(health) > 0).sort((a, b) => valueOf(b) - valueOf(a))
    : members.filter(({ verdict }) => verdict.level !== 'healthy');
  if (worst.length === 0) return null;
  return (
    <div className="min-w-0 shrink-0 lg:w-96">
      <ol aria-label="Worst members" className="divide-y">
        {worst.slice(0, mostListed).map((health) => (
          <li key={health.name} className="relative flex min-h-8 items-center gap-2 hover:bg-canvas">
            <StateMark {...levels[health.verdict.level]} />
            <Link
              href={sourcePath(health.name)}
              title={health.verdict.message}
              className="max-w-1/2 shrink-0 truncate font-medium after:absolute after:inset-0"
            >
              {health.member}
            </Link>
            <span className="truncate text-muted">
              {measure ? describeMeasure(health, measure) : <Prose>{health.verdict.message}</Prose>}
            </span>
          </li>
        ))}
      </ol>
      {worst.length > mostListed && (
        <p className="pt-1 text-xs text-muted">And {formatCount(worst.length - mostListed)} more.</p>
      )}
    </div>
  );
}

export function MembersCard({ group, summary }: { group: string; summary: MembersSummary }): ReactNode {
  const [{ member: typed, by }, set] = useQueryStates(parameters);
  const query = useApi('listMembers', { name: group }, { refetchInterval: refreshMs });
  const measure = by === 'verdict' ? undefined : by;
  const actions = (
    <>
      <Input
        type="search"
        aria-label="Filter the members"
        placeholder="Filter by name"
        value={typed}
        onChange={({ target }) => void set({ member: target.value })}
        className="max-md:w-full md:w-44"
      />
      <Segmented
        label="Show"
        options={views.map((value) => ({
          value,
          label: value === 'verdict' ? 'Verdict' : measures[value].label,
        }))}
        value={by}
        onChange={(value) => set({ by: value })}
      />
    </>
  );
  return (
    <Card title="Members" description={tally((level) => summary.levels[level])} actions={actions} manyActions>
      <Loaded query={query}>
        {({ items }) => {
          const members = items.filter(({ member }) => hasWords(member, typed));
          if (members.length === 0) return <NoMatch what="members" onClear={() => set({ member: null })} />;
          return (
            <div className="flex gap-x-6 gap-y-3 max-lg:flex-col">
              <WorstMembers members={members} measure={measure} />
              <div className="min-w-0 grow">
                <HeatMap members={members} measure={measure} />
              </div>
            </div>
          );
        }}
      </Loaded>
    </Card>
  );
}
