CREATE TABLE "resolved_alerts" (
	"id" uuid PRIMARY KEY NOT NULL,
	"source" text NOT NULL,
	"condition" jsonb NOT NULL,
	"since" timestamp (3) with time zone NOT NULL,
	"fired_at" timestamp (3) with time zone NOT NULL,
	"resolved_at" timestamp (3) with time zone NOT NULL,
	"announced" boolean NOT NULL
);
--> statement-breakpoint
CREATE TABLE "finding_periods" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "finding_periods_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"source" text NOT NULL,
	"finding" jsonb NOT NULL,
	"began_at" timestamp (3) with time zone NOT NULL,
	"first_seen_at" timestamp (3) with time zone NOT NULL,
	"last_seen_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "alerts" ADD COLUMN "fired_at" timestamp (3) with time zone;--> statement-breakpoint
CREATE INDEX "resolved_alerts_resolved_at_index" ON "resolved_alerts" USING btree ("resolved_at");--> statement-breakpoint
CREATE INDEX "finding_periods_last_seen_at_index" ON "finding_periods" USING btree ("last_seen_at");