library: Hangfire.PostgreSql
version: 1.21.1
evidence: read
schema: hangfire
table: job
columns: [id, stateid, statename, invocationdata, arguments, createdat, expireat]
sideTables:
  - {
      name: ^state$,
      columns: [jobid, name, reason, createdat, data],
      holds: the history of each job's states,
    }
  - { name: ^jobqueue$, columns: [jobid, queue, fetchedat], holds: the ids of enqueued jobs }
  - { name: ^jobparameter$, columns: [jobid, name, value], holds: the parameters of its jobs }

source:
  columns:
    createdAt: createdat
    # Milliseconds since 1970, or ISO 8601 under an older compatibility level.
    dueAt: >-
      case when statename = 'Scheduled' then
      (select case when _oc_at ~ '^\d+$' then to_timestamp(_oc_at::numeric / 1000) else _oc_at::timestamptz end
      from (select data::jsonb ->> 'EnqueueAt' as _oc_at from {{schema}}.state _oc_state where _oc_state.id = stateid) _oc_due) end
    finishedAt: >-
      case when statename in ('Succeeded', 'Failed', 'Deleted') then
      (select _oc_state.createdat from {{schema}}.state _oc_state where _oc_state.id = stateid) end
    messageId: id
    type: >-
      split_part(invocationdata::jsonb ->> 'Type', ',', 1) || '.' || (invocationdata::jsonb ->> 'Method')
    attempts: >-
      coalesce((select max(substring(value from '^\d{1,9}$')::int) from {{schema}}.jobparameter _oc_parameter
      where _oc_parameter.jobid = {{table}}.id and name = 'RetryCount'), 0)
    error: >-
      case when statename is distinct from 'Succeeded' then
      (select concat_ws(': ', data::jsonb ->> 'ExceptionType', data::jsonb ->> 'ExceptionMessage') from {{schema}}.state _oc_state
      where _oc_state.jobid = {{table}}.id and name = 'Failed' order by _oc_state.id desc limit 1) end
    payload: arguments
  states:
    pending: statename in ('Enqueued', 'Scheduled', 'Awaiting') or statename is null
    inFlight: statename = 'Processing'
    dead: statename = 'Failed'
    sent: statename = 'Succeeded'
    discarded: statename = 'Deleted'
  assumptions:
    - A job that awaits another counts as pending. Hangfire removes succeeded and deleted jobs after a day.
  unavailable:
    replay: A retry writes to several of Hangfire's tables, and runs the application's filters. Use Hangfire's dashboard.
    discard: A delete writes to several of Hangfire's tables, and runs the application's filters. Use Hangfire's dashboard.
    purge: Hangfire removes expired jobs itself, with their states and parameters.
