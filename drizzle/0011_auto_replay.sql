CREATE TABLE "auto_replay_counts" (
	"source" text NOT NULL,
	"message" text NOT NULL,
	"times" integer NOT NULL,
	CONSTRAINT "auto_replay_counts_source_message_pk" PRIMARY KEY("source","message")
);
--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "is_pruned" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "policies" ADD COLUMN "name" text DEFAULT 'retention' NOT NULL;--> statement-breakpoint
ALTER TABLE "policies" ADD COLUMN "reading" jsonb;--> statement-breakpoint
ALTER TABLE "policies" DROP CONSTRAINT "policies_pkey";--> statement-breakpoint
ALTER TABLE "policies" ADD CONSTRAINT "policies_source_name_pk" PRIMARY KEY("source","name");
