import { z } from 'zod';
import { health, history, historyRanges, memberHealth, sourceHealth } from '@/contract/health';
import { endpoint, text } from './endpoint';

export const healthEndpoints = {
  listSources: endpoint({
    method: 'GET',
    path: '/sources',
    access: 'viewer',
    summary: "Each source's health as last read, worst first",
    input: z.object({}),
    output: z.object({ items: z.array(health) }),
  }),
  getSource: endpoint({
    method: 'GET',
    path: '/sources/{name}',
    access: 'viewer',
    summary: "One source's health as last read, with all its figures",
    input: z.object({ name: text }),
    output: sourceHealth,
  }),
  listMembers: endpoint({
    method: 'GET',
    path: '/sources/{name}/members',
    access: 'viewer',
    summary: "A group's members as last read, worst first; none for any other source",
    input: z.object({ name: text }),
    output: z.object({ items: z.array(memberHealth) }),
  }),
  getHistory: endpoint({
    method: 'GET',
    path: '/sources/{name}/history',
    access: 'viewer',
    summary: "A source's figures over time",
    input: z.object({ name: text, range: z.enum(historyRanges).default('1h') }),
    output: history,
  }),
  readNow: endpoint({
    method: 'POST',
    path: '/sources/{name}/read',
    access: 'operator',
    summary: "Have every figure read once, whatever the sampler's budget",
    input: z.strictObject({ name: text }),
    output: z.object({ requestedAt: z.string() }),
  }),
};
