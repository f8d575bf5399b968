import { z } from 'zod';
import { endpoint } from './endpoint';

const document = z.record(z.string(), z.unknown());

export const referenceEndpoints = {
  getOpenApi: endpoint({
    method: 'GET',
    path: '/openapi.json',
    access: 'public',
    summary: 'This API, as OpenAPI 3.1',
    input: z.object({}),
    output: document,
  }),
  getConfigSchema: endpoint({
    method: 'GET',
    path: '/config.schema.json',
    access: 'public',
    summary: 'The config file, as a JSON Schema for editors',
    input: z.object({}),
    output: document,
  }),
};
