import { healthEndpoints } from '@/contract/api/health';
import { historySpans } from '@/contract/health';
import { defineAction } from '@/core/action';
import { readHistory } from './history';

export const getHistory = defineAction(healthEndpoints.getHistory, (context, { name, range }) =>
  readHistory(context, name, historySpans[range]),
);
