ALTER TABLE "operations" ADD COLUMN "checked_columns" text;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "speed" jsonb;--> statement-breakpoint
-- Each row is written again when it is applied. With room on its page, that touches no index.
ALTER TABLE "operation_rows" SET (fillfactor = 45);
