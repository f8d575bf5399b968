import { demoEndpoints } from '@/contract/api/demo';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAuditAlone } from '@/core/audit/record-audit';
import type { RequestContext } from '@/server/http/route';
import type { DemoRuntime } from '@/server/runtime';

type Services = DemoRuntime['services'];

function servicesOf({ runtime, sources }: RequestContext): Services {
  if (!runtime.demo) throw new ConsoleError('not-found', 'This exists only in the demo.');
  return new Map([...runtime.demo.services].filter(([name]) => sources.has(name)));
}

function requireService(context: RequestContext, name: string): NonNullable<ReturnType<Services['get']>> {
  const service = servicesOf(context).get(name);
  if (!service) throw new ConsoleError('not-found', `The demo has no service named ${name}.`);
  return service;
}

export const listDemoServices = defineAction(
  demoEndpoints.listDemoServices,
  async (context: RequestContext) => ({
    items: [...servicesOf(context)].map(([name, { switches }]) => ({ name, ...switches })),
  }),
);

export const switchDemoService = defineAction(
  demoEndpoints.switchDemoService,
  async (context: RequestContext, { name, ...change }) => {
    const { switches } = requireService(context, name);
    await recordAuditAlone(context, { action: 'demo.switched', source: name, detail: change });
    return { name, ...Object.assign(switches, change) };
  },
);

export const poisonDemoService = defineAction(
  demoEndpoints.poisonDemoService,
  async (context: RequestContext, { name }) => {
    const service = requireService(context, name);
    await recordAuditAlone(context, { action: 'demo.poisoned', source: name });
    await service.poison();
    return {};
  },
);
