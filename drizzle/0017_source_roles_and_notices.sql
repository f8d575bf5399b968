CREATE TABLE "receiver_failures" (
	"receiver" text PRIMARY KEY NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"problem" text NOT NULL,
	"answer" text,
	"recovered_at" timestamp (3) with time zone
);
--> statement-breakpoint
ALTER TABLE "users" ADD COLUMN "source_roles" jsonb DEFAULT '{}'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "users" ADD COLUMN "provider_subject" text;--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "told" jsonb;