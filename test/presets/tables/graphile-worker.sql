-- graphile-worker 0.16.6 makes its own tables and functions before this runs.
select graphile_worker.add_job('OrderPaid', '{"order": 7}', max_attempts => 3) from generate_series(1, 10);
update graphile_worker._private_jobs set created_at = now() - interval '2 hours', run_at = now() - interval '2 hours' where id <= 3;
update graphile_worker._private_jobs set attempts = 1, run_at = now() + interval '1 hour' where id in (4, 5);
-- On its last attempt.
update graphile_worker._private_jobs set attempts = 3, locked_at = now(), locked_by = 'worker-1' where id = 6;
update graphile_worker._private_jobs set attempts = 3, last_error = 'broker is down', run_at = now() + interval '1 hour' where id > 6;
