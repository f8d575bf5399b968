CREATE TABLE "expiry_failures" (
	"source" text PRIMARY KEY NOT NULL,
	"message" text NOT NULL,
	"since" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "batches" ADD COLUMN "chunk_problem" text;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "column_problems" jsonb;--> statement-breakpoint
CREATE INDEX "lost_chunks" ON "batches" USING btree ("operation_id") WHERE chunk_problem is not null;