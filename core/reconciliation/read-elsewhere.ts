export { readElsewhere } from '@/outbox/postgres/reconciliation/read-elsewhere';
