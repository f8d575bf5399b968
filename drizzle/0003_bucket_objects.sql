CREATE TABLE "bucket_objects" (
	"name" text PRIMARY KEY NOT NULL,
	"operation_id" uuid NOT NULL
);
--> statement-breakpoint
ALTER TABLE "bucket_objects" ADD CONSTRAINT "bucket_objects_operation_id_operations_id_fk" FOREIGN KEY ("operation_id") REFERENCES "public"."operations"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "bucket_objects_operation_id_index" ON "bucket_objects" USING btree ("operation_id");