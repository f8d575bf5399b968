import type { ColumnKind, Shape, ShapeColumn } from './shapes';

/** `createdAt`, `CreatedAt`, `created_at` and `createdat` are one name. */
export function compact(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

export function wordsOf(name: string): string[] {
  return (name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+|\p{N}+/gu) ?? []).map((word) =>
    word.toLowerCase(),
  );
}

/** A purpose that a column can have, such as the payload: the types that suit it, and its likely names, best first. */
interface Purpose {
  kinds: ColumnKind[];
  names: RegExp[];
}

const owner = '(?:outbox|event|evt|message|msg|job)?';
const unit = '(?:utc|tz|ms|millis?|micros?|us|ns|nanos?|epoch|unix|secs?|seconds)*';

function named(kinds: ColumnKind[], ...names: string[]): Purpose {
  return { kinds, names: names.map((name) => new RegExp(`^${owner}(?:${name})$`)) };
}

function timed(...verbs: string[]): Purpose {
  return named(
    ['time', 'zonelessTime', 'integer', 'decimal', 'text'],
    ...verbs.map(
      (verb) => `(?:date|time|dt|when)?(?:${verb})(?:at|on)?(?:date)?(?:time)?(?:stamp|ts|dt)?${unit}`,
    ),
  );
}

function flagged(...words: string[]): Purpose {
  return named(
    ['boolean', 'integer', 'text'],
    ...words.map((word) => `(?:is|was|has|hasbeen)?(?:${word})(?:flag|yn|to[a-z]+)?`),
  );
}

const published = 'published|dispatched|relayed|emitted|produced|forwarded';
const sent =
  'sent|processed|delivered|completed|finished|handled|done|acked|acknowledged|synced|exported|succeeded';
const dead =
  'dead|deadletter(?:ed)?|dlq|abandoned|poison(?:ed)?|parked|quarantined|terminated|broken|blocked|aborted|gaveup|givenup|exhausted|permanentlyfailed|failedpermanently|permanent(?:failure|error)';
const discarded = 'discarded|cancell?ed|skipped|ignored';
const claimed = 'locked|claimed|leased|reserved|acquired|picked(?:up)?';
const tries =
  'attempts?|retry|retries|tries|try|failures?|fails?|errors?|deliveries|delivery|trycount|timessent';
const labels: ColumnKind[] = ['text', 'enum'];
const ids: ColumnKind[] = ['uuid', 'text', 'integer'];
const documents: ColumnKind[] = ['json', 'binary', 'text'];

const purposes = {
  status: named(
    ['text', 'enum', 'integer'],
    '(?:outbox|delivery|publish(?:ing)?|publication|dispatch|relay|send(?:ing)?|process(?:ing)?|sync)(?:status|state)',
    '(?:status|state)(?:name|code|id)?',
  ),
  createdAt: timed(
    'created?|creation|inserted|insert|insertion|added|stored|recorded',
    'occurr?ed|occurrence|raised|happened|registered|written|logged|(?:first)?(?:enqueued|queued)|requested',
    'timestamp|time|date|ts',
  ),
  updatedAt: timed('(?:last)?(?:updated?|modified|changed)'),
  triedAt: timed('(?:last|latest)(?:attempt(?:ed)?|tried|try|retr(?:y|ied)|fail(?:ed|ure)|error)|attempted'),
  handedOnAt: timed('enqueued|queued|pushed|submitted|handed(?:on|off|over)'),
  dueAt: timed(
    'next(?:attempt|retry|try|run|delivery|send|publish|execution|process(?:ing)?|dispatch|at)|retry(?:after|at)',
    'available(?:from|after)?|visible(?:after)?|due|notbefore|(?:process|send|run|deliver|publish|dispatch|execute)(?:able)?after|delay(?:ed)?until',
    'scheduled?(?:for)?|runat|(?:send|deliver|publish|process|execute)at',
  ),
  leaseUntil: timed(
    '(?:lease|lock|claim|reserve?|processing|inflight)(?:e?d)?(?:until|till|expires?|expiry|expiration|deadline)',
  ),
  publishedAt: timed(published),
  sentAt: timed(
    published,
    sent,
    '(?:publish|publication|completion|dispatch|delivery|send|process)(?=date|time)',
  ),
  deadAt: timed(dead, 'movedtodlq|died'),
  failedAt: timed('failed|errored|failure(?=date|time)|error(?:handled|logged|occurr?ed|recorded)'),
  discardedAt: timed(discarded),
  deletedAt: timed('deleted'),
  publishedFlag: flagged(published),
  sentFlag: flagged(published, sent, 'success(?:ful)?'),
  pendingFlag: flagged(
    'pending|unsent|unpublished|unprocessed|new|needs(?:publish(?:ing)?|send(?:ing)?|dispatch)',
  ),
  deadFlag: flagged(dead),
  failedFlag: flagged('failed|errored'),
  discardedFlag: flagged(discarded),
  deletedFlag: flagged('deleted'),
  claimFlag: flagged('locked|claimed|leased|reserved|picked|processing|sending|inflight|inprogress'),
  claim: named(
    ['text', 'uuid', 'integer', 'time', 'zonelessTime'],
    `(?:${claimed})(?:at|on)(?:utc)?|(?:processing|sending)started(?:at|on)|started(?:processing|sending)at|processing(?:at|since)`,
    `(?:${claimed})(?:by|token)|(?:lock|lease|claim(?:ant)?)(?:owner|id|token)`,
  ),
  jobId: named(ids, '(?:queue|bull(?:mq)?|sidekiq|celery|hangfire)?(?:job|task)id|jid'),
  tenant: named(
    ids,
    '(?:tenant|shard|partition|bucket|region|service|app(?:lication)?|source|env(?:ironment)?)(?:id|key|name|number)?',
  ),
  attempts: named(
    ['integer'],
    `(?:num(?:ber)?(?:of)?|n|nb|total)?(?:delivery|publish|send|dispatch|processing|failed)?(?:attempts?|retry|retries|tries)(?:count(?:er)?|cnt|number|num|no|made)?`,
    `(?:num(?:ber)?(?:of)?|failed)?(?:${tries})(?:count(?:er)?|cnt)?`,
  ),
  maxAttempts: named(
    ['integer'],
    `max(?:imum)?(?:delivery)?(?:${tries})(?:count|attempts)?|(?:${tries})(?:limit|max)`,
  ),
  error: named(
    ['text', 'json'],
    '(?:last|latest)?(?:processing|publish|delivery|dispatch|send)?(?:error|err|exception|failure)(?:message|msg|text|reason|details?|description|info)?',
    '(?:fail(?:ed)?|dead(?:letter)?|dlq)(?:reason|message)|errors|errorlog|stacktrace|reason',
  ),
  payload: named(
    documents,
    '(?:serialized|json|raw)?payload(?:json|data|bytes)?',
    '(?:serialized|json|raw)?(?:body|content|data|event|message|envelope)(?:json)?',
    'value|json|args|arguments|params',
  ),
  headers: named(documents, 'headers?(?:json)?', 'meta(?:data)?(?:json)?', 'attributes|properties'),
  eventType: named(labels, '(?:event|message|msg)(?:type(?:name)?|name|kind|class)'),
  destination: named(labels, '(?:kafka)?topic(?:name)?|routingkey|destination|exchange'),
  type: named(
    labels,
    'type(?:name)?|kind|name|event|payloadtype|class(?:name)?|action',
    'subject|channel|queue(?:name)?|stream',
  ),
  recipient: named(['text', 'json'], '(?:to|recipients?)(?:e?mail)?(?:address(?:es)?)?|email(?:to|address)?'),
  aggregate: named(
    ids,
    'aggregate(?:root)?(?:id|key|uuid)',
    '(?:entity|stream|subject|resource)id',
    '(?:partition(?:ing)?|ordering|kafka|record|group)key|key|groupid',
  ),
  aggregateType: named(labels, '(?:aggregate|entity|resource)(?:type|name)|aggregate'),
  messageId: named(ids, '(?:message|event|msg)(?:id|uuid)', 'uuid|guid'),
  originalId: named(
    ids,
    '(?:original|source)(?:outbox|event|message)?id|outbox(?:event|message)?id',
    '(?:event|message)id',
  ),
  sequence: named(
    ['integer'],
    '(?:aggregate)?(?:sequence|seq)(?:number|no|num|id)?|aggregateversion|position',
  ),
  schemaVersion: named(['integer', 'text'], '(?:schema|event|payload|message)version'),
  correlationId: named(ids, 'correlation(?:id)?', 'traceid'),
} satisfies Record<string, Purpose>;

export type PurposeName = keyof typeof purposes;

/** The columns whose name and type suit one of these purposes, best first. */
export function columnsFor<C extends ShapeColumn>(
  { columns }: { columns: C[] },
  ...names: PurposeName[]
): C[] {
  const fitting = names.flatMap((purpose) =>
    purposes[purpose].names.flatMap((pattern) =>
      columns.filter(
        ({ name, kind }) => purposes[purpose].kinds.includes(kind) && pattern.test(compact(name)),
      ),
    ),
  );
  return [...new Set(fitting)];
}

export function hasColumnFor(shape: Shape, ...names: PurposeName[]): boolean {
  return columnsFor(shape, ...names).length > 0;
}

export function isTimestamp({ kind }: ShapeColumn): boolean {
  return kind === 'time' || kind === 'zonelessTime';
}
