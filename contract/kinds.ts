import { z } from 'zod';
import type { State } from './states';

export const operationKinds = [
  'replay',
  'discard',
  'purge',
  'restore',
  'recall',
  'edit',
  'correct',
  'erase',
] as const;
export const operationKind = z.enum(operationKinds);
export type OperationKind = z.infer<typeof operationKind>;

/** All that the runner, approvals, receipts and screens know of a kind. Its behaviour is in `core/operations/kinds/`. */
export interface KindTraits {
  /** What the button that starts it says, and what it says instead for rows in some states. */
  verb: string;
  verbsByState?: Partial<Record<State, string>>;
  /** The states of the rows that it takes, the default first. None if it undoes another operation, and takes that one's rows. */
  takes: State[];
  undoneBy: OperationKind | null;
  /** How an operation that it can undo offers it. */
  offer?: { label: string; text: string };
  /** It refuses to take every row of a state: its selection needs ids, a filter, a cause or an age. */
  needsNarrowing: boolean;
  /** The requester confirms by typing the source's name. */
  needsTypedName: boolean;
  /** The setting of `approval` under which a small one may run without approval. */
  waivedBy: 'waiveUpTo' | 'waiveDiscardsUpTo' | null;
  /** It hands rows to the relay, so it has a canary, and its receipt says whether they were delivered. */
  followsDelivery: boolean;
  /** Its rows can join the backlog with their old creation time. */
  returnsRows: boolean;
  /** It leaves out rows under a hold, and on request those that an inbox lacks. */
  respectsHolds: boolean;
  /** Its before-images are listed and searched as an archive. */
  archives: boolean;
  /** The states whose rows it may take without an archive. */
  archiveOptionalFor: State[];
  /** It is off until the source's `allow` lists it, so that an upgrade gives nobody new powers. */
  needsAllow: boolean;
  /** Its request has a `change` of the payload or the headers. */
  changesContent: boolean;
  /** It leaves the selected rows alone, and inserts a new message for each. */
  makesNewMessages: boolean;
  /** It takes its filter's messages in every state, and all that the store has of them. It keeps no copy. */
  erases: boolean;
}

export const kindTraits: Record<OperationKind, KindTraits> = {
  replay: {
    verb: 'Replay',
    verbsByState: { inFlight: 'Release', retrying: 'Retry now', sent: 'Resend' },
    takes: ['dead', 'sent', 'inFlight', 'retrying'],
    undoneBy: 'recall',
    needsNarrowing: false,
    needsTypedName: false,
    waivedBy: 'waiveUpTo',
    followsDelivery: true,
    returnsRows: true,
    respectsHolds: false,
    archives: false,
    archiveOptionalFor: [],
    needsAllow: false,
    changesContent: false,
    makesNewMessages: false,
    erases: false,
  },
  discard: {
    verb: 'Discard',
    verbsByState: { inFlight: 'Give up' },
    takes: ['dead', 'pending', 'retrying', 'inFlight'],
    undoneBy: 'restore',
    needsNarrowing: false,
    needsTypedName: false,
    waivedBy: 'waiveDiscardsUpTo',
    followsDelivery: false,
    returnsRows: false,
    respectsHolds: false,
    archives: true,
    archiveOptionalFor: [],
    needsAllow: false,
    changesContent: false,
    makesNewMessages: false,
    erases: false,
  },
  purge: {
    verb: 'Purge',
    takes: ['sent', 'discarded', 'dead'],
    undoneBy: 'restore',
    needsNarrowing: true,
    needsTypedName: true,
    waivedBy: null,
    followsDelivery: false,
    returnsRows: false,
    respectsHolds: true,
    archives: true,
    archiveOptionalFor: ['sent'],
    needsAllow: false,
    changesContent: false,
    makesNewMessages: false,
    erases: false,
  },
  restore: {
    verb: 'Restore',
    takes: [],
    undoneBy: null,
    offer: { label: 'Restore these rows', text: 'Put the rows back as they were, from the archive.' },
    needsNarrowing: false,
    needsTypedName: false,
    waivedBy: null,
    followsDelivery: false,
    returnsRows: true,
    respectsHolds: false,
    archives: false,
    archiveOptionalFor: [],
    needsAllow: false,
    changesContent: false,
    makesNewMessages: false,
    erases: false,
  },
  recall: {
    verb: 'Recall',
    takes: [],
    undoneBy: null,
    offer: {
      label: 'Recall waiting rows',
      text: 'Take back the change of each row that the relay has not touched.',
    },
    needsNarrowing: false,
    needsTypedName: false,
    waivedBy: null,
    followsDelivery: false,
    returnsRows: false,
    respectsHolds: false,
    archives: false,
    archiveOptionalFor: [],
    needsAllow: false,
    changesContent: false,
    makesNewMessages: false,
    erases: false,
  },
  edit: {
    verb: 'Edit',
    takes: ['dead', 'pending', 'retrying'],
    undoneBy: 'recall',
    needsNarrowing: false,
    needsTypedName: false,
    waivedBy: null,
    followsDelivery: true,
    returnsRows: true,
    respectsHolds: false,
    archives: false,
    archiveOptionalFor: [],
    needsAllow: true,
    changesContent: true,
    makesNewMessages: false,
    erases: false,
  },
  correct: {
    verb: 'Correct',
    takes: ['sent'],
    undoneBy: 'recall',
    needsNarrowing: true,
    needsTypedName: false,
    waivedBy: null,
    followsDelivery: true,
    returnsRows: false,
    respectsHolds: false,
    archives: false,
    archiveOptionalFor: [],
    needsAllow: true,
    changesContent: true,
    makesNewMessages: true,
    erases: false,
  },
  erase: {
    verb: 'Erase',
    // Every operation has one state. An erasure's says nothing of its rows.
    takes: ['discarded'],
    undoneBy: null,
    needsNarrowing: true,
    needsTypedName: true,
    waivedBy: null,
    followsDelivery: false,
    returnsRows: false,
    respectsHolds: true,
    archives: false,
    archiveOptionalFor: [],
    needsAllow: true,
    changesContent: false,
    makesNewMessages: false,
    erases: true,
  },
};

type Flag = {
  [Name in keyof KindTraits]-?: KindTraits[Name] extends boolean ? Name : never;
}[keyof KindTraits];

export function kindsThat(flag: Flag): OperationKind[] {
  return operationKinds.filter((kind) => kindTraits[kind][flag]);
}

export const undoKinds = operationKinds.filter((kind) => kindTraits[kind].takes.length === 0);

export function operationVerb(kind: OperationKind, from: State): string {
  const { verb, verbsByState } = kindTraits[kind];
  return verbsByState?.[from] ?? verb;
}

/** The state of the rows that a request is about. An undo has none of its own. */
export function selectedState(kind: OperationKind, named: State | undefined): State | undefined {
  return named ?? kindTraits[kind].takes[0];
}

/** It undoes an operation that took rows away. */
export const isRestore = (kind: OperationKind): boolean =>
  undoKinds.includes(kind) && kindTraits[kind].returnsRows;
