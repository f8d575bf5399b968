import { z } from 'zod';
import { apiPrefix, type Endpoint, isDownloadEndpoint, isRedirectEndpoint } from '@/contract/api/endpoint';
import { endpoints } from '@/contract/api/endpoints';
import { referenceEndpoints } from '@/contract/api/reference';
import { errorBody, errorStatuses } from '@/contract/errors';
import { defineAction } from '@/core/action';
import manifest from '@/package.json';

type Schema = z.core.JSONSchema.JSONSchema;

function schemaOf(type: z.ZodType, io: 'input' | 'output'): Schema {
  const { $schema, ...schema } = z.toJSONSchema(type, {
    io,
    unrepresentable: 'any',
    // A later release may add fields to an answer, which must not break a generated client.
    override: ({ jsonSchema }) => {
      if (io === 'output' && jsonSchema.additionalProperties === false)
        delete jsonSchema.additionalProperties;
    },
  });
  return schema;
}

const asJson = (schema: object): object => ({ 'application/json': { schema } });

function describeInput({ method, path, access, input }: Endpoint): object {
  const { properties = {}, required = [], ...rest } = schemaOf(input, 'input');
  const isInPath = (name: string): boolean => path.includes(`{${name}}`);
  const parameters: object[] = Object.entries(properties)
    .filter(([name]) => method === 'GET' || isInPath(name))
    .map(([name, schema]) => ({
      name,
      in: isInPath(name) ? 'path' : 'query',
      required: isInPath(name) || required.includes(name),
      schema,
    }));
  if (method !== 'GET' && access !== 'public')
    parameters.push({ $ref: '#/components/parameters/IdempotencyKey' });
  if (method !== 'POST') return { parameters };
  const body = {
    ...rest,
    properties: Object.fromEntries(Object.entries(properties).filter(([name]) => !isInPath(name))),
    required: required.filter((name) => !isInPath(name)),
  };
  return { parameters, requestBody: { required: body.required.length > 0, content: asJson(body) } };
}

function describeSuccess(endpoint: Endpoint): object {
  if (isRedirectEndpoint(endpoint)) return { 303: { description: 'Where the browser goes next' } };
  if (isDownloadEndpoint(endpoint)) return { 200: { description: 'A file', content: { '*/*': {} } } };
  return { 200: { description: 'Done', content: asJson(schemaOf(endpoint.output, 'output')) } };
}

function describeEndpoint(operationId: string, endpoint: Endpoint): object {
  const { summary, path, access, allSources } = endpoint;
  return {
    operationId,
    summary,
    tags: [path.split(/[/.]/)[1]],
    ...(access === 'public'
      ? { security: [] }
      : { description: `Takes the ${access} role${allSources ? ' on all sources' : ''}.` }),
    ...describeInput(endpoint),
    responses: { ...describeSuccess(endpoint), default: { $ref: '#/components/responses/Error' } },
  };
}

export const getOpenApi = defineAction(referenceEndpoints.getOpenApi, async ({ publicUrl }) => {
  const paths: Record<string, object> = {};
  for (const [name, endpoint] of Object.entries<Endpoint>(endpoints))
    paths[endpoint.path] = {
      ...paths[endpoint.path],
      [endpoint.method.toLowerCase()]: describeEndpoint(name, endpoint),
    };
  const codes = Object.entries(errorStatuses).map(([code, status]) => `${code} (${status})`);
  return {
    openapi: '3.1.0',
    info: { title: 'Outbox Console', version: manifest.version, license: { name: 'MIT', identifier: 'MIT' } },
    servers: [{ url: publicUrl + apiPrefix }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer', description: 'From `outbox-console token create`.' },
      },
      parameters: {
        IdempotencyKey: {
          name: 'Idempotency-Key',
          in: 'header',
          description:
            'For 24 hours, the same request with the same key gets the first answer and does nothing.',
          schema: { type: 'string', minLength: 1, maxLength: 255 },
        },
      },
      responses: {
        Error: {
          description: `The code is one of: ${codes.join(', ')}.`,
          content: asJson(schemaOf(errorBody, 'output')),
        },
      },
    },
  };
});
