import { z } from 'zod';
import { endpoint, text } from './endpoint';

const switches = z.object({ relayRunning: z.boolean(), brokerUp: z.boolean() });
export type DemoSwitches = z.infer<typeof switches>;

const service = switches.extend({ name: z.string() });
export type DemoService = z.infer<typeof service>;

/** Outside the demo, each of these answers 404. */
export const demoEndpoints = {
  listDemoServices: endpoint({
    method: 'GET',
    path: '/demo/services',
    access: 'viewer',
    summary: "The demo's services, with the state of each one's relay and broker",
    input: z.object({}),
    output: z.object({ items: z.array(service) }),
  }),
  switchDemoService: endpoint({
    method: 'POST',
    path: '/demo/services/{name}',
    access: 'operator',
    summary: "Stop or start a demo service's relay, or break or mend its broker",
    input: z.strictObject({ name: text, ...switches.partial().shape }),
    output: service,
  }),
  poisonDemoService: endpoint({
    method: 'POST',
    path: '/demo/services/{name}/poison',
    access: 'operator',
    summary: 'Make a demo service write a message that its broker refuses',
    input: z.strictObject({ name: text }),
    output: z.object({}),
  }),
};
