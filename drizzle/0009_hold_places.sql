ALTER TABLE "holds" ADD COLUMN "place" jsonb;--> statement-breakpoint
ALTER TABLE "holds" ADD COLUMN "columns" jsonb;--> statement-breakpoint
ALTER TABLE "holds" ADD COLUMN "released_settings" jsonb;--> statement-breakpoint
ALTER TABLE "sources" ADD COLUMN "former_names" text[] DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE "sources" ADD COLUMN "place" jsonb;--> statement-breakpoint
-- The next start overwrites these hashes, and they are all that tells which table a hold of the first release is for.
UPDATE "holds" SET "released_settings" = (SELECT "hashes" FROM "setting_hashes" WHERE "setting_hashes"."source" = "holds"."source");
