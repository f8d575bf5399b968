import { defaultMaxConnections } from '@/contract/config/budgets';
import { withPurpose } from '@/outbox/purpose';
import type { Server, Servers } from '@/outbox/server';
import { addressOf } from './address';
import { connect, type Connection, type ConnectionSettings } from './connection';
import { openPool } from './pool/pool';
import { postgresOutbox } from './postgres-outbox';
import { type Connect, openDatabase } from './source-database';
import { listSchemas, settingsInSchema } from './members';

interface PostgresServer extends Server {
  connect: Connect;
}

function openServer(maxConnections: () => number, connectTo: Connect): PostgresServer {
  const pool = openPool(maxConnections);
  const open = new Set<Connection>();
  function connectHere(settings: ConnectionSettings): Connection {
    const connection = connect(settings, pool);
    open.add(connection);
    return { ...connection, close: () => connection.close().finally(() => open.delete(connection)) };
  }
  return {
    connect: connectHere,
    openOutbox: (settings) => postgresOutbox(openDatabase(settings, connectTo)),
    // A reload waits for it, so it must not wait behind dry runs.
    listSchemas: (group) => withPurpose('reading', () => listSchemas(connectTo, group)),
    settingsInSchema,
    close: async () => void (await Promise.all([...open].map((connection) => connection.close()))),
  };
}

/** `maxConnections` is asked each time, since a reload can change it. */
export function postgresServers(maxConnections = (): number => defaultMaxConnections): Servers {
  const servers = new Map<string, PostgresServer>();
  function at(url: string): PostgresServer {
    const { server: address } = addressOf(url);
    // An inbox or a check can be on another server than its source.
    const server =
      servers.get(address) ?? openServer(maxConnections, (settings) => at(settings.url).connect(settings));
    servers.set(address, server);
    return server;
  }
  return {
    at,
    close: async () => void (await Promise.all([...servers.values()].map((server) => server.close()))),
  };
}
