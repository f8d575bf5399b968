import type { OpenQuestion } from '@/contract/open-question';
import type { Figure } from '@/contract/figure';
import type { HealthDetail } from '@/contract/health';
import type { Headline } from './figures';

type Subject = OpenQuestion['affects'][number];

function marker(questions: OpenQuestion[]): (figure: Figure, ...subjects: Subject[]) => Figure {
  return (figure, ...subjects) => {
    const open = questions.filter(({ affects }) => affects.some((subject) => subjects.includes(subject)));
    return open.length > 0 ? { ...figure, openQuestions: open.map(({ question }) => question) } : figure;
  };
}

/** Adds to each figure the open questions that it rests on. They come from the config, so an answer shows at once. */
export function headlineWithQuestions<H extends Headline>(health: H, questions: OpenQuestion[]): H {
  const mark = marker(questions);
  return {
    ...health,
    backlog: mark(health.backlog, 'backlog'),
    dead: mark(health.dead, 'dead'),
    oldestAgeSeconds: mark(health.oldestAgeSeconds, 'backlog', 'ages'),
    dueAgeSeconds: mark(health.dueAgeSeconds, 'backlog', 'ages'),
    wal: health.wal && { ...health.wal, lagBytes: mark(health.wal.lagBytes, 'backlog') },
  };
}

const subjectsOf: Record<keyof HealthDetail['figures'], Subject[]> = {
  pending: ['backlog'],
  inFlight: ['backlog'],
  scheduled: ['backlog', 'ages'],
  retrying: ['backlog'],
  oldestDeadSeconds: ['dead', 'ages'],
  inPerSecond: [],
  outPerSecond: [],
  retriesPerSecond: [],
  latencyP50Seconds: [],
  latencyP95Seconds: [],
  latencyP99Seconds: [],
  tableBytes: [],
};

export function detailWithQuestions(detail: HealthDetail, questions: OpenQuestion[]): HealthDetail {
  const mark = marker(questions);
  const { backlogByType, backlogByAge } = detail;
  const figures = { ...detail.figures };
  for (const name of Object.keys(subjectsOf) as (keyof typeof figures)[])
    figures[name] = mark(figures[name], ...subjectsOf[name]);
  return {
    ...detail,
    figures,
    backlogByType: { ...backlogByType, total: mark(backlogByType.total, 'backlog') },
    backlogByAge: { ...backlogByAge, total: mark(backlogByAge.total, 'backlog', 'ages') },
  };
}
