CREATE TABLE "sources" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	CONSTRAINT "sources_name_unique" UNIQUE("name")
);
--> statement-breakpoint
DROP INDEX "audit_entries_source_sequence_index";--> statement-breakpoint
ALTER TABLE "audit_entries" ADD COLUMN "source_id" text;--> statement-breakpoint
CREATE INDEX "audit_entries_by_source" ON "audit_entries" USING btree (coalesce(source_id, source),"sequence");--> statement-breakpoint
-- A source's first name is its id, so the rows that name it need no rewriting.
INSERT INTO "sources" ("id", "name")
SELECT "source", "source" FROM (
	SELECT "source" FROM "operations"
	UNION SELECT "source" FROM "policies"
	UNION SELECT "source" FROM "holds"
	UNION SELECT "source" FROM "silences"
	UNION SELECT "source" FROM "reconciliations"
	UNION SELECT "source" FROM "unconsumed_messages"
	UNION SELECT "source" FROM "health_readings"
	UNION SELECT "source" FROM "health_history"
	UNION SELECT "source" FROM "read_requests"
	UNION SELECT "source" FROM "setting_hashes"
	UNION SELECT "source" FROM "audit_entries"
) named WHERE "source" <> '';
