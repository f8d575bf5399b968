ALTER TABLE "unconsumed_messages" ADD COLUMN "purged_by" uuid;--> statement-breakpoint
ALTER TABLE "unconsumed_messages" ADD COLUMN "is_gone" boolean DEFAULT false NOT NULL;