// Outbox tables of many shapes, with a mapping for each, and rows whose true fate and age are known.
import fc from 'fast-check';

const hour = 3600;
const maybe = fc.boolean();

export const shapes = fc.record({
  /** How the table says what became of a row. */
  style: fc.constantFrom('status', 'markers', 'deletes', 'cursor'),
  deadRows: fc.constantFrom('inTable', 'ownTable', 'unmapped'),
  mapsInFlight: maybe,
  mapsSent: fc.constantFrom(true, true, true, false),
  time: fc.constantFrom('timestamptz', 'timestamp', 'epoch'),
  createdAt: fc.constantFrom(true, true, true, false),
  dueAt: fc.constantFrom(true, true, false),
  attempts: maybe,
  error: maybe,
  leaseUntil: maybe,
  neverTried: maybe,
  key: fc.constantFrom('serial', 'uuid', 'composite', 'none'),
  indexes: fc.constantFrom('none', 'partial', 'time'),
  /** The old rows take too long to read, so the reading is a lower bound, or has no answer. */
  isSlow: fc.integer({ min: 0, max: 39 }).map((draw) => draw === 39),
});

/** Times are seconds ago. `age` is the truth, which the creation time may hide. */
const undeliveredRow = fc.record({
  fate: fc.constantFrom('pending', 'pending', 'pending', 'inFlight', 'dead', 'stranded'),
  age: fc.constantFrom(1.1 * hour, 30 * hour, 500 * hour),
  created: fc.constantFrom('true', 'true', 'true', 'null', 'future'),
  due: fc.constantFrom(null, -hour, -hour, -9000 * hour, 2, hour * 1.05),
  tries: fc.constantFrom(0, 0, 1, 3, 900),
  /** Some relays postpone a row without counting an attempt, or record no error. */
  counts: fc.constantFrom(true, true, false),
  recordsError: maybe,
  lease: fc.constantFrom(null, -hour, -9000 * hour, 2),
});

const fresh = { age: 1, created: 'true', due: null, tries: 0, lease: null };
const many = (count, row) => Array.from({ length: count }, () => ({ ...fresh, ...row }));

/** A few old rows among many that are in order, and that show a relay at work. */
export const contents = fc
  .record({
    old: fc.array(undeliveredRow, { maxLength: 2 }),
    sent: fc.constantFrom(1, 40),
    fresh: fc.constantFrom(0, 0, 3, 70),
    scheduled: fc.constantFrom(0, 0, 70),
  })
  .map(({ old, ...counts }) => ({ old, counts }));

export function rowsOf(shape, { old, counts }) {
  const showsSchedules = shape.dueAt && (shape.attempts || shape.error || shape.neverTried);
  return [
    ...many(counts.sent, { fate: 'sent', age: 600 * hour }),
    ...many(showsSchedules ? counts.scheduled : 0, { fate: 'pending', age: 600 * hour, due: -hour }),
    ...old,
    ...many(counts.fresh, { fate: 'pending' }),
  ];
}

/** Whether the mapped columns show that a row was scheduled, for within the last hour or later, and never tried. */
export function isKnownScheduled(shape, row) {
  const isPending =
    row.fate === 'pending' ||
    (shape.style === 'cursor' && !(row.fate === 'dead' && shape.deadRows === 'ownTable'));
  if (!isPending || !shape.dueAt || row.due === null || row.due > hour) return false;
  if (shape.neverTried) return row.tries === 0;
  const signs = [
    shape.attempts ? row.tries > 0 && row.counts : [],
    shape.error ? row.tries > 0 && row.recordsError : [],
  ].flat();
  return signs.length > 0 && !signs.includes(true);
}

function statesOf({ style, deadRows, mapsInFlight, mapsSent }, name) {
  const cursor = `(select position from ${name}_cursor)`;
  const byStatus = {
    pending: "status = 'pending'",
    inFlight: "status = 'inFlight'",
    dead: "status = 'dead'",
    sent: "status = 'sent'",
  };
  const { pending, inFlight, dead, sent } = {
    status: byStatus,
    deletes: { ...byStatus, sent: undefined },
    markers: {
      pending: 'finished is null and worker is null and not parked and not skipped',
      inFlight: 'worker is not null',
      dead: 'parked',
      sent: 'finished is not null',
    },
    cursor: { pending: `position > ${cursor}`, sent: `position <= ${cursor}` },
  }[style];
  return {
    pending,
    inFlight: mapsInFlight ? inFlight : undefined,
    dead: { inTable: dead, ownTable: { table: `${name}_dead` } }[deadRows],
    sent: mapsSent ? sent : undefined,
  };
}

/** The statements that make a table of this name, and the source that maps it. */
export function outboxOf(name, shape, rows) {
  const type = shape.time === 'epoch' ? 'bigint' : shape.time;
  const stored = (seconds) => {
    if (seconds === null) return 'null';
    const instant = `now() - interval '${seconds} seconds'`;
    return {
      timestamptz: instant,
      timestamp: `(${instant}) at time zone 'UTC'`,
      epoch: `extract(epoch from ${instant}) * 1000`,
    }[shape.time];
  };
  const time = (column) => (shape.time === 'epoch' ? { column, epoch: 'ms' } : column);
  const valuesOf = ({ fate, age, created, due, tries, counts, recordsError, lease }) =>
    `(${[
      `'${fate}'`,
      stored({ true: age, null: null, future: -5 * hour }[created]),
      stored(due),
      stored(fate === 'sent' ? 0 : null),
      stored(fate === 'inFlight' ? lease : null),
      counts ? tries : 0,
      tries > 0 && recordsError ? "'refused'" : 'null',
      tries > 0,
      fate === 'inFlight' ? "'worker'" : 'null',
      fate === 'dead',
      fate === 'stranded',
    ]})`;
  const insert = (table, some) =>
    some.length > 0 &&
    `insert into ${table} (status, created, due, finished, lease, attempts, error, tried, worker, parked, skipped) values ${some.map(valuesOf)}`;
  const isMoved = ({ fate }) => fate === 'dead' && shape.deadRows === 'ownTable';
  const isDeleted = ({ fate }) => fate === 'sent' && shape.style === 'deletes';

  const states = statesOf(shape, name);
  const key = { serial: 'position', uuid: 'id', composite: 'status, position' }[shape.key];
  const indexed =
    shape.style === 'cursor' ? [] : Object.values(states).filter((rows) => typeof rows === 'string');
  const statements = [
    `create table ${name} (position serial, id uuid default gen_random_uuid(), status text, created ${type}, due ${type}, finished ${type},
      lease ${type}, attempts int, error text, tried boolean, worker text, parked boolean, skipped boolean ${key ? `, primary key (${key})` : ''})`,
    `create table ${name}_dead (like ${name} including all)`,
    insert(
      name,
      rows.filter((row) => !isMoved(row) && !isDeleted(row)),
    ),
    insert(`${name}_dead`, rows.filter(isMoved)),
    `create table ${name}_cursor as select coalesce(max(position), 0) as position from ${name} where status = 'sent'`,
    ...{
      none: [],
      partial: indexed.map((rows) => `create index on ${name} (created) where ${rows}`),
      time: [`create index on ${name} (created)`],
    }[shape.indexes],
  ];
  const slowly =
    " and case when tried or status <> 'pending' and status <> 'sent' then pg_sleep(1) is not null else true end";
  return {
    ddl: statements.filter(Boolean).join(';\n'),
    source: {
      table: name,
      columns: {
        finishedAt: time('finished'),
        createdAt: shape.createdAt ? time('created') : undefined,
        dueAt: shape.dueAt ? time('due') : undefined,
        leaseUntil: shape.leaseUntil ? time('lease') : undefined,
        attempts: shape.attempts ? 'attempts' : undefined,
        error: shape.error ? 'error' : undefined,
      },
      states: shape.isSlow ? { ...states, pending: states.pending + slowly } : states,
      neverTried: shape.neverTried ? 'not tried' : undefined,
      relay: {
        reads: shape.style === 'cursor' ? 'cursor' : 'rows',
        deletesOnSuccess: shape.style === 'deletes',
      },
      sampling: shape.isSlow ? { timeout: '100ms', boundedRows: 3 } : {},
      // So that the findings on due rows, which would fire sooner, stand in for no other.
      thresholds: { stoppedAfter: '1h', overdueAfter: '1h', retryingRows: 1000 },
    },
  };
}
