import type { Columns } from '@/contract/config/mapping';

interface FilterField {
  /** The mapped column that it reads. */
  column?: keyof Columns;
  kind: 'id' | 'equal' | 'contains' | 'number' | 'age' | 'time' | 'path' | 'invalid';
  hint: string;
  example: string;
}

export const filterFields = {
  type: { column: 'type', kind: 'equal', hint: 'The event type', example: 'type:OrderPaid' },
  aggregate: { column: 'aggregate', kind: 'equal', hint: 'The aggregate’s id', example: 'aggregate:42' },
  error: { column: 'error', kind: 'contains', hint: 'Part of the error', example: 'error:timeout' },
  attempts: { column: 'attempts', kind: 'number', hint: 'Attempts so far', example: 'attempts:>3' },
  age: { column: 'createdAt', kind: 'age', hint: 'Time since creation', example: 'age:>1h' },
  created: {
    column: 'createdAt',
    kind: 'time',
    hint: 'Time of creation',
    example: 'created:>2026-02-03T04:05Z',
  },
  sent: { column: 'finishedAt', kind: 'time', hint: 'Time of delivery', example: 'sent:>2026-02-03T04:05Z' },
  payload: {
    column: 'payload',
    kind: 'path',
    hint: 'A value in the payload',
    example: 'payload.customer.id:7',
  },
  headers: {
    column: 'headers',
    kind: 'path',
    hint: 'A value in the headers',
    example: 'headers.tenant:acme',
  },
  id: { kind: 'id', hint: 'The row’s key', example: 'id:1042' },
  messageId: { column: 'messageId', kind: 'equal', hint: 'The message id', example: 'messageId:9f1c' },
  correlationId: {
    column: 'correlationId',
    kind: 'equal',
    hint: 'The correlation id',
    example: 'correlationId:9f1c',
  },
  aggregateType: {
    column: 'aggregateType',
    kind: 'equal',
    hint: 'The aggregate’s type',
    example: 'aggregateType:Order',
  },
  schemaVersion: {
    column: 'schemaVersion',
    kind: 'equal',
    hint: 'The schema version',
    example: 'schemaVersion:2',
  },
  invalid: { kind: 'invalid', hint: 'Malformed JSON', example: 'invalid:payload' },
} as const satisfies Record<string, FilterField>;

export type FilterFieldName = keyof typeof filterFields;
export const filterFieldNames = Object.keys(filterFields) as FilterFieldName[];
