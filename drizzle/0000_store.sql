CREATE TABLE "accounts" (
	"id" text PRIMARY KEY NOT NULL,
	"user_id" text NOT NULL,
	"account_id" text NOT NULL,
	"provider_id" text NOT NULL,
	"password" text,
	"access_token" text,
	"refresh_token" text,
	"id_token" text,
	"access_token_expires_at" timestamp (3) with time zone,
	"refresh_token_expires_at" timestamp (3) with time zone,
	"scope" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "idempotency_keys" (
	"user_id" text NOT NULL,
	"key" text NOT NULL,
	"request_hash" text NOT NULL,
	"answer" text,
	"expires_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "idempotency_keys_user_id_key_pk" PRIMARY KEY("user_id","key")
);
--> statement-breakpoint
CREATE TABLE "invitations" (
	"code_hash" text PRIMARY KEY NOT NULL,
	"user_id" text,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sessions" (
	"id" text PRIMARY KEY NOT NULL,
	"user_id" text NOT NULL,
	"token" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	"ip_address" text,
	"user_agent" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "sessions_token_unique" UNIQUE("token")
);
--> statement-breakpoint
CREATE TABLE "sign_in_attempts" (
	"key" text PRIMARY KEY NOT NULL,
	"count" integer NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tokens" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"user_id" text NOT NULL,
	"name" text NOT NULL,
	"secret_hash" text NOT NULL,
	"role" text NOT NULL,
	"sources" text[],
	"created_at" timestamp (3) with time zone NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "tokens_secretHash_unique" UNIQUE("secret_hash")
);
--> statement-breakpoint
CREATE TABLE "users" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"email" text NOT NULL,
	"email_verified" boolean DEFAULT true NOT NULL,
	"image" text,
	"role" text DEFAULT 'viewer' NOT NULL,
	"sources" text[],
	"disabled" boolean DEFAULT false NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "users_email_unique" UNIQUE("email")
);
--> statement-breakpoint
CREATE TABLE "verifications" (
	"id" text PRIMARY KEY NOT NULL,
	"identifier" text NOT NULL,
	"value" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "alerts" (
	"key" text PRIMARY KEY NOT NULL,
	"id" uuid DEFAULT gen_random_uuid() NOT NULL,
	"condition" jsonb NOT NULL,
	"since" timestamp (3) with time zone NOT NULL,
	"firing" boolean DEFAULT false NOT NULL,
	"announced" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "notices" (
	"sequence" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "notices_sequence_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"receiver" text NOT NULL,
	"notice" jsonb NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"due_at" timestamp (3) with time zone NOT NULL,
	"problem" text
);
--> statement-breakpoint
CREATE TABLE "silences" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"source" text NOT NULL,
	"rule" text,
	"until" timestamp (3) with time zone NOT NULL,
	"reason" text NOT NULL,
	"by" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "audit_entries" (
	"sequence" bigint PRIMARY KEY NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"actor" text NOT NULL,
	"action" text NOT NULL,
	"source" text,
	"operation" uuid,
	"reason" text,
	"detail" text NOT NULL,
	"mac" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "audit_head" (
	"singleton" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"sequence" bigint NOT NULL,
	"link" text NOT NULL,
	"logged_sequence" bigint DEFAULT 0 NOT NULL,
	"secret_fingerprint" text
);
--> statement-breakpoint
CREATE TABLE "setting_hashes" (
	"source" text PRIMARY KEY NOT NULL,
	"hashes" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "cause_readings" (
	"key" text PRIMARY KEY NOT NULL,
	"causes" text NOT NULL,
	"read_at" timestamp (3) with time zone NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "health_history" (
	"source" text NOT NULL,
	"step_seconds" integer NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"readings" integer NOT NULL,
	"lower_bound" boolean NOT NULL,
	"backlog" double precision,
	"dead" double precision,
	"oldest_age_seconds" double precision,
	"due_age_seconds" double precision,
	"slot_lag_bytes" double precision,
	"table_bytes" double precision,
	"in_per_second" double precision,
	"out_per_second" double precision,
	"retries_per_second" double precision,
	"latency_p50_seconds" double precision,
	"latency_p95_seconds" double precision,
	"latency_p99_seconds" double precision,
	CONSTRAINT "health_history_source_step_seconds_at_pk" PRIMARY KEY("source","step_seconds","at")
);
--> statement-breakpoint
CREATE TABLE "health_readings" (
	"source" text PRIMARY KEY NOT NULL,
	"sampled_at" timestamp (3) with time zone NOT NULL,
	"summary" json NOT NULL,
	"detail" json NOT NULL,
	"memory" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "read_requests" (
	"source" text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE "leases" (
	"name" text PRIMARY KEY NOT NULL,
	"holder" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "archive_chunks" (
	"batch_id" bigint PRIMARY KEY NOT NULL,
	"sha256" text NOT NULL,
	"bytes" integer NOT NULL,
	"terms" "bytea" NOT NULL,
	"data" "bytea",
	"object_name" text
);
--> statement-breakpoint
CREATE TABLE "batches" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "batches_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"operation_id" uuid NOT NULL,
	"status" text NOT NULL,
	"row_count" integer NOT NULL,
	"record" "bytea" NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "operation_rows" (
	"operation_number" integer NOT NULL,
	"position" integer NOT NULL,
	"id" text NOT NULL,
	"version" text,
	"aggregate" text,
	"bytes" integer DEFAULT 0 NOT NULL,
	"origin_batch_id" bigint,
	"status" text DEFAULT 'waiting' NOT NULL,
	"skip_reason" text,
	"new_id" text,
	CONSTRAINT "operation_rows_operation_number_position_pk" PRIMARY KEY("operation_number","position")
);
--> statement-breakpoint
CREATE TABLE "operations" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"number" integer GENERATED ALWAYS AS IDENTITY (sequence name "operations_number_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"source" text NOT NULL,
	"kind" text NOT NULL,
	"state" text NOT NULL,
	"selection" jsonb NOT NULL,
	"archive" boolean NOT NULL,
	"mapping_hash" text NOT NULL,
	"address_hash" text NOT NULL,
	"policy_hash" text,
	"dry_run_attempt" uuid,
	"footprint" jsonb,
	"status" text NOT NULL,
	"status_reason" text,
	"failing" boolean DEFAULT false NOT NULL,
	"paused_itself" boolean DEFAULT false NOT NULL,
	"preview" jsonb,
	"sweep" jsonb,
	"selected" bigint DEFAULT 0 NOT NULL,
	"applied" bigint DEFAULT 0 NOT NULL,
	"skipped" bigint DEFAULT 0 NOT NULL,
	"unknown" bigint DEFAULT 0 NOT NULL,
	"requester_id" text,
	"requested_by" text NOT NULL,
	"reason" text,
	"approvals" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"approvals_needed" integer NOT NULL,
	"waived" boolean DEFAULT false NOT NULL,
	"broken_glass" jsonb,
	"review" jsonb,
	"rows_per_second" double precision,
	"approved_rows_per_second" double precision,
	"canary" integer DEFAULT 0 NOT NULL,
	"canary_passed" boolean DEFAULT false NOT NULL,
	"accepted_through" integer DEFAULT 0 NOT NULL,
	"needs_runner" boolean DEFAULT true NOT NULL,
	"expired_besides" text,
	"created_at" timestamp (3) with time zone NOT NULL,
	"submitted_at" timestamp (3) with time zone,
	"started_at" timestamp (3) with time zone,
	"finished_at" timestamp (3) with time zone,
	"expires_at" timestamp (3) with time zone,
	CONSTRAINT "operations_number_unique" UNIQUE("number")
);
--> statement-breakpoint
CREATE TABLE "reports" (
	"name" text PRIMARY KEY NOT NULL,
	"body" jsonb NOT NULL,
	"fresh_until" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "reconciliations" (
	"source" text NOT NULL,
	"kind" text NOT NULL,
	"name" text NOT NULL,
	"hash" text NOT NULL,
	"result" jsonb,
	"problem" text,
	"read_at" timestamp (3) with time zone NOT NULL,
	"due_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "reconciliations_source_kind_name_pk" PRIMARY KEY("source","kind","name")
);
--> statement-breakpoint
CREATE TABLE "unconsumed_messages" (
	"sequence" bigint GENERATED ALWAYS AS IDENTITY (sequence name "unconsumed_messages_sequence_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"source" text NOT NULL,
	"inbox" text NOT NULL,
	"id" text NOT NULL,
	"message_id" text NOT NULL,
	"type" text,
	"sent_at" text NOT NULL,
	CONSTRAINT "unconsumed_messages_source_inbox_sequence_pk" PRIMARY KEY("source","inbox","sequence"),
	CONSTRAINT "unconsumed_messages_source_inbox_id_unique" UNIQUE("source","inbox","id")
);
--> statement-breakpoint
CREATE TABLE "holds" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"source" text NOT NULL,
	"filter" jsonb NOT NULL,
	"reason" text NOT NULL,
	"placed_by" text NOT NULL,
	"placed_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "policies" (
	"source" text PRIMARY KEY NOT NULL,
	"hash" text NOT NULL,
	"approved_by" text NOT NULL,
	"approved_at" timestamp (3) with time zone NOT NULL,
	"most_rows" bigint NOT NULL,
	"due_at" timestamp (3) with time zone,
	"latest_run" uuid[] NOT NULL
);
--> statement-breakpoint
ALTER TABLE "accounts" ADD CONSTRAINT "accounts_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "idempotency_keys" ADD CONSTRAINT "idempotency_keys_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "invitations" ADD CONSTRAINT "invitations_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tokens" ADD CONSTRAINT "tokens_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "archive_chunks" ADD CONSTRAINT "archive_chunks_batch_id_batches_id_fk" FOREIGN KEY ("batch_id") REFERENCES "public"."batches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "batches" ADD CONSTRAINT "batches_operation_id_operations_id_fk" FOREIGN KEY ("operation_id") REFERENCES "public"."operations"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "accounts_user_id_index" ON "accounts" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "idempotency_keys_expires_at_index" ON "idempotency_keys" USING btree ("expires_at");--> statement-breakpoint
CREATE INDEX "sessions_user_id_index" ON "sessions" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "sign_in_attempts_expires_at_index" ON "sign_in_attempts" USING btree ("expires_at");--> statement-breakpoint
CREATE INDEX "notices_receiver_sequence_index" ON "notices" USING btree ("receiver","sequence");--> statement-breakpoint
CREATE INDEX "audit_entries_operation_sequence_index" ON "audit_entries" USING btree ("operation","sequence");--> statement-breakpoint
CREATE INDEX "audit_entries_source_sequence_index" ON "audit_entries" USING btree ("source","sequence");--> statement-breakpoint
CREATE INDEX "batches_operation_id_id_index" ON "batches" USING btree ("operation_id","id");--> statement-breakpoint
CREATE UNIQUE INDEX "one_unconfirmed_batch" ON "batches" USING btree ("operation_id") WHERE status = 'unconfirmed';--> statement-breakpoint
CREATE INDEX "operation_rows_id_index" ON "operation_rows" USING btree ("id");--> statement-breakpoint
CREATE INDEX "operation_rows_new_id_index" ON "operation_rows" USING btree ("new_id") WHERE new_id is not null;--> statement-breakpoint
CREATE INDEX "operations_source_number_index" ON "operations" USING btree ("source","number");--> statement-breakpoint
CREATE INDEX "operations_status_index" ON "operations" USING btree ("status");--> statement-breakpoint
CREATE INDEX "operations_needs_runner_index" ON "operations" USING btree ("needs_runner");--> statement-breakpoint
CREATE INDEX "holds_source_index" ON "holds" USING btree ("source");