ALTER TABLE "operations" ADD COLUMN "has_parts" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "parent_id" uuid;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "is_summed" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "policies" ADD COLUMN "shard_incarnations" jsonb;--> statement-breakpoint
ALTER TABLE "sources" ADD COLUMN "group_id" text;--> statement-breakpoint
ALTER TABLE "sources" ADD COLUMN "member" text;--> statement-breakpoint
CREATE INDEX "parts" ON "operations" USING btree ("parent_id","number") WHERE parent_id is not null;--> statement-breakpoint
CREATE INDEX "changed_parts" ON "operations" USING btree ("parent_id") WHERE parent_id is not null and not is_summed;