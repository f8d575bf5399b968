CREATE TABLE "replica_configs" (
	"id" text PRIMARY KEY NOT NULL,
	"state" jsonb NOT NULL,
	"seen_at" timestamp (3) with time zone NOT NULL,
	"asked" integer DEFAULT 0 NOT NULL,
	"answered" integer DEFAULT 0 NOT NULL
);
