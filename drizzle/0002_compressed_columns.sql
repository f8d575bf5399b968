-- These hold gzip or hashes, which PostgreSQL would try in vain to compress.
ALTER TABLE archive_chunks ALTER data SET STORAGE EXTERNAL, ALTER terms SET STORAGE EXTERNAL;
--> statement-breakpoint
ALTER TABLE batches ALTER record SET STORAGE EXTERNAL;
