CREATE TABLE "audit_texts" (
	"sequence" bigint NOT NULL,
	"field" text NOT NULL,
	"salt" uuid NOT NULL,
	"value" text NOT NULL,
	CONSTRAINT "audit_texts_sequence_field_pk" PRIMARY KEY("sequence","field")
);
--> statement-breakpoint
ALTER TABLE "archive_chunks" ADD COLUMN "erased_rows" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "operation_rows" ADD COLUMN "table_index" integer;--> statement-breakpoint
ALTER TABLE "operation_rows" ADD COLUMN "message" text;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "erasure" jsonb;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "erasure_secrets" text;