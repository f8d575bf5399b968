CREATE TABLE "gathered_rows" (
	"gathering" uuid NOT NULL,
	"id" text NOT NULL,
	"message" text,
	"sort_key" "bytea" NOT NULL,
	"row" jsonb NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "gathered_rows_gathering_id_pk" PRIMARY KEY("gathering","id")
);
--> statement-breakpoint
ALTER TABLE "archive_chunks" ADD COLUMN "index" jsonb;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "archive_progress" jsonb;--> statement-breakpoint
CREATE INDEX "gathered_rows_gathering_message_index" ON "gathered_rows" USING btree ("gathering","message");--> statement-breakpoint
CREATE INDEX "gathered_rows_gathering_sort_key_index" ON "gathered_rows" USING btree ("gathering","sort_key");