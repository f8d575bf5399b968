import { compact, wordsOf } from './vocabulary';

/**
 * Two are ambiguous, and the column's other values decide: `failed` is dead or retrying, `started` pending or
 * in flight.
 */
export type Meaning =
  'pending' | 'retrying' | 'started' | 'inFlight' | 'failed' | 'dead' | 'sent' | 'discarded';

// The first that matches decides: FAILED_PERMANENTLY is dead, FAILED_RETRYABLE retrying, NOT_SENT pending.
const meanings: [Meaning, RegExp][] = [
  [
    'dead',
    /\b(dead|dlq|dlt)\b|dead ?letter|poison|abandon|exhaust|exceeded|\bparked|quarantin|permanent|\bperm\b|g[ai]ven? ?up|undeliverable|fatal|terminal|\bfinal|\b(no[nt]?|max|un) ?retr/,
  ],
  ['retrying', /retry|retri(ed|able)|requeue|reschedul|back ?off|transient|\btemp/],
  ['failed', /fail|\berr|rejected|exception/],
  [
    'discarded',
    /discard|cancel|skip|ignore|dropped|supersed|suppress|expired|obsolete|disabled|unsubscribed|opted ?out|revoked|withdrawn|^void/,
  ],
  [
    'pending',
    /^(not|un|to|to ?be) ?(sen[dt]|publish|process|deliver|dispatch|started)|pending|^(new|ready|a?wait)|^(created|(en)?queued|scheduled|to ?do|open|init(ial(ized)?)?|available|staged|stored|delayed)$/,
  ],
  [
    'inFlight',
    /\bin ?(flight|progress|process|transit)\b|processing|sending|publishing|dispatching|delivering|relaying|^(locked|claimed|leased|running|reserved|picked( up)?|executing|taken|acquired)$/,
  ],
  ['started', /^(started|active)$/],
  [
    'sent',
    /\b(sent|published|processed|delivered|dispatched|relayed|emitted|produced|forwarded|done|completed?|finished|success(ful)?|succeeded|ok|ack(ed|nowledged)?|confirmed|handled|consumed|synced)\b/,
  ],
];

/** Whether a status that a relay picks is that of a claimed row. `active` is, if new rows have another. */
export function meansClaimed(value: string, picked: string[]): boolean {
  const meaning = meaningOf(value);
  return (
    meaning === 'inFlight' || (meaning === 'started' && picked.some((one) => meaningOf(one) === 'pending'))
  );
}

export function meaningOf(value: string): Meaning | undefined {
  const spellings = [wordsOf(value).join(' '), compact(value)];
  return meanings.find(([, pattern]) => spellings.some((spelling) => pattern.test(spelling)))?.[0];
}
