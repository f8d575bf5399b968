const commit = /^commit$/;
const batchLock = /pg_try_advisory_xact_lock/;
const takesRows = /for no key update|(^|\()delete from|^insert into/;
const records = /^insert into "batches"/;
const confirms = /^update "batches"/;

/**
 * The moments of a batch, in their order, as a proxy in front of the source or the store sees them. `recorded` and
 * `committed` say what the store and the source have committed by then.
 */
export const steps = {
  'its rows are locked': { on: 'source', after: batchLock, at: takesRows, holds: 'answer' },
  'its rows are changed': { on: 'store', at: records, holds: 'request' },
  'the commit of its record is on its way': { on: 'store', after: records, at: commit, holds: 'request' },
  'its record is committed': { on: 'store', after: records, at: commit, holds: 'answer', recorded: true },
  'its commit is on its way': {
    on: 'source',
    after: takesRows,
    at: commit,
    holds: 'request',
    recorded: true,
  },
  'it is committed': {
    on: 'source',
    after: takesRows,
    at: commit,
    holds: 'answer',
    recorded: true,
    committed: true,
  },
  'its confirmation has begun': {
    on: 'store',
    at: confirms,
    holds: 'answer',
    recorded: true,
    committed: true,
  },
  'the commit of its confirmation is on its way': {
    on: 'store',
    after: confirms,
    at: commit,
    holds: 'request',
    recorded: true,
    committed: true,
    // It holds the audit log's lock, which the other batches wait for.
    alone: true,
  },
  'it is confirmed': { on: 'store', after: confirms, at: commit, holds: 'answer', committed: true },
};
