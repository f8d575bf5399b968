-- Changes when the store is restored from a dump, or a standby or a backup takes its place. A managed server may refuse a part.
CREATE FUNCTION store_identity() RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
	system text;
	timeline text;
BEGIN
	BEGIN
		SELECT system_identifier INTO system FROM pg_control_system();
	EXCEPTION WHEN insufficient_privilege OR feature_not_supported THEN NULL;
	END;
	BEGIN
		timeline := left(pg_walfile_name(pg_current_wal_lsn()), 8);
	EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR object_not_in_prerequisite_state THEN NULL;
	END;
	RETURN concat_ws(' ', system, timeline, (SELECT oid FROM pg_database WHERE datname = current_database()), to_regclass('operations')::oid);
END $$;--> statement-breakpoint
CREATE TABLE "replicas" (
	"id" text PRIMARY KEY NOT NULL,
	"bindings" text[] NOT NULL,
	"seen_at" timestamp (3) with time zone NOT NULL,
	"patient_until" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "operation_rows" ADD COLUMN "outcome" text;--> statement-breakpoint
ALTER TABLE "operation_rows" ADD COLUMN "outcome_detail" text;--> statement-breakpoint
ALTER TABLE "operation_rows" ADD COLUMN "inbox_answers" jsonb;--> statement-breakpoint
ALTER TABLE "operation_rows" ADD COLUMN "taken_by" integer;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "connection_hash" text;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "incarnation" jsonb;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "source_event" jsonb;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "store_identity" text DEFAULT store_identity() NOT NULL;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "stop" text;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "not_run" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "rolled_back" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "delivered" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "undelivered" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "follow_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "followed_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "totals" jsonb;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "receipt_is_live" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "acknowledged_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "policies" ADD COLUMN "connection_hash" text;--> statement-breakpoint
ALTER TABLE "policies" ADD COLUMN "incarnation" jsonb;--> statement-breakpoint
CREATE INDEX "operations_follow_at_index" ON "operations" USING btree ("follow_at") WHERE follow_at is not null;--> statement-breakpoint
CREATE INDEX "operations_finished_at_index" ON "operations" USING btree ("finished_at");--> statement-breakpoint
-- What has ended keeps its live receipt, and asks for no attention now. A replay that is under way is followed from here on.
UPDATE "operations" SET "receipt_is_live" = true, "acknowledged_at" = "finished_at" WHERE "finished_at" IS NOT NULL;--> statement-breakpoint
UPDATE "operations" SET "follow_at" = now() WHERE "kind" = 'replay' AND "started_at" IS NOT NULL AND "finished_at" IS NULL;
