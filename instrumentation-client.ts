import { config } from 'zod';

// Runs before any schema is built: zod would otherwise probe for eval, which the content security policy reports.
config({ jitless: true });
