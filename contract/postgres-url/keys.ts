// The keys that drivers and frameworks put in a URL's query.

/** Drivers write the same key as `sslmode`, `ssl_mode`, `sslMode` and `SSL Mode`. */
const folded = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, '');

/** The keys that the console follows, by libpq's name where it has one, each with its other names. */
const followed = {
  host: 'hostname server socket_dir',
  hostaddr: '',
  port: '',
  dbname: 'database db',
  user: 'username user_id uid',
  password: 'pass pwd psw',
  password_file: '',
  application_name: '',
  options: '',
  search_path: 'currentSchema schema_search_path',
  schema: '',
  target_session_attrs: 'targetServerType target_session_attributes',
  channel_binding: '',
  require_auth: '',
  ssl: '',
  sslmode: '',
  sslaccept: '',
  sslfactory: '',
  sslnegotiation: '',
  sslrootcert: 'root_certificate',
  sslcert: 'ssl_certificate',
  sslkey: '',
  sslidentity: '',
  sslpassword: '',
  sslcrl: '',
  ssl_min_protocol_version: '',
  ssl_max_protocol_version: '',
  idle_timeout: '',
  max_lifetime: '',
  keep_alive: '',
};

export type FollowedKey = keyof typeof followed;

const words = (text: string): string[] => text.split(/\s+/).filter(Boolean);

const plainKeys = new Map(
  Object.entries(followed).flatMap(([name, others]) =>
    [name, ...words(others)].map((key) => [folded(key), name] as const),
  ),
);

/** The name by which the console knows a key. A key that it does not follow stays as it is. */
export const plainKey = (key: string): string => plainKeys.get(folded(key)) ?? key;

export const isFollowed = (name: string): name is FollowedKey => Object.hasOwn(followed, name);

/** These tune the application's own pool, timeouts, caches and types. The console has its own. */
const ignored = {
  'set by the console': `client_encoding DateStyle IntervalStyle TimeZone extra_float_digits bytea_output
    statement_timeout lock_timeout idle_in_transaction_session_timeout`,
  libpq: `connect_timeout fallback_application_name keepalives keepalives_idle keepalives_interval keepalives_count
    tcp_user_timeout sslcompression sslsni krbsrvname gsslib gssdelegation load_balance_hosts min_protocol_version
    max_protocol_version`,
  Prisma: `pgbouncer connection_limit pool_timeout socket_timeout statement_cache_size max_connection_lifetime
    max_idle_connection_lifetime single_use_connections`,
  Doctrine: 'serverVersion charset default_dbname driver persistent',
  JDBC: `adaptiveFetch adaptiveFetchMaximum adaptiveFetchMinimum allowEncodingChanges assumeMinServerVersion autosave
    binaryTransfer binaryTransferDisable binaryTransferEnable cancelSignalTimeout cleanupSavepoints
    databaseMetadataCacheFields databaseMetadataCacheFieldsMiB defaultRowFetchSize disableColumnSanitiser
    escapeSyntaxCallMode hostRecheckSeconds loggerFile loggerLevel loginTimeout logServerErrorDetail
    logUnclosedConnections maxResultBuffer preferQueryMode preparedStatementCacheQueries preparedStatementCacheSizeMiB
    prepareThreshold protocolVersion quoteReturningIdentifiers readOnly readOnlyMode receiveBufferSize recvBufferSize
    reWriteBatchedInserts sendBufferSize sslResponseTimeout stringtype tcpKeepAlive tcpNoDelay unknownLength`,
  'MySQL’s, which PostgreSQL’s JDBC driver passes over': `autoReconnect characterEncoding serverTimezone useUnicode
    zeroDateTimeBehavior allowMultiQueries rewriteBatchedStatements`,
  Rails: `adapter advisory_locks checkout_timeout encoding max_connections min_connections min_messages pool
    prepared_statements reaping_frequency reconnect statement_limit timeout`,
  SQLAlchemy: 'async_fallback command_timeout prepared_statement_cache_size',
  Ecto: 'idle_interval pool_count pool_size queue_interval queue_target',
  'node-postgres': 'binary connectionTimeoutMillis idleTimeoutMillis query_timeout sslcompat uselibpqcompat',
  'Postgres.js': `backoff cancel_timeout debug fetch_types infer max max_pipeline min prepare publications queue_timeout
    scheduler slot`,
  Go: `binary_parameters default_query_exec_mode description_cache_capacity dial_timeout disable_prepared_binary_result
    pool_health_check_period pool_max_conn_idle_time pool_max_conn_lifetime pool_max_conn_lifetime_jitter pool_max_conns
    pool_min_conns pool_min_idle_conns prefer_simple_protocol read_timeout statement_cache_capacity statement_cache_mode
    write_timeout x-migrations-table`,
  Npgsql: `ConnectionIdleLifetime ConnectionLifetime ConnectionPruningInterval Enlist IncludeErrorDetail MaxAutoPrepare
    MaximumPoolSize MaxPoolSize MinimumPoolSize MinPoolSize Multiplexing NoResetOnClose PersistSecurityInfo Pooling
    TrustServerCertificate`,
  Supabase: 'supa workaround',
};
const ignoredKeys = new Set(Object.values(ignored).flatMap(words).map(folded));

/** These ask for nothing that the console lacks, as long as they have such a value. */
const ignoredValues = new Map([
  ['gssencmode', /^(disable|allow|prefer)$/i],
  ['sslcertmode', /^allow$/],
  ['replication', /^(false|off|no|0)$/i],
]);

export function isIgnored(key: string, value: string): boolean {
  return ignoredKeys.has(folded(key)) || (ignoredValues.get(folded(key))?.test(value) ?? false);
}

const refusals: [RegExp, string][] = [
  [/^gssencmode$/, 'the console has no GSSAPI encryption; use sslmode'],
  [/^service(file)?$/, 'the console reads no service file; write the host, user and database in the URL'],
  [/^passfile$/, 'set the environment variable PGPASSFILE instead'],
  [/^sslcrldir$/, 'name one file in sslcrl instead'],
  [/^sslinline$/, 'name files in sslrootcert, sslcert and sslkey instead'],
  [/^(socketfactory|cloudsqlinstance)/, 'the console loads no Java class; connect through a proxy'],
  [/^oauth|^scram(client|server)key$/, 'the console signs in with a password or a certificate'],
];

export const looksSecret = (key: string): boolean => /pass|pwd|secret|token|credential|key$/i.test(key);

/** The server's settings have a `_` or a `.` in their names, but for a few. */
function mayBeSetting(key: string): boolean {
  if (/^[a-z_]\w*(\.[a-z_]\w*)+$/i.test(key)) return true;
  if (/^(role|jit|geqo|xmloption|xmlbinary|password_encryption)$/i.test(key)) return true;
  return /^[a-z]\w*_\w+$/i.test(key) && !looksSecret(key);
}

/** Why a key that is neither followed nor ignored cannot go to the server as a setting, if it cannot. */
export function refusalOf(key: string): string | undefined {
  const reason = refusals.find(([pattern]) => pattern.test(folded(key)))?.[1];
  return reason ?? (mayBeSetting(key) ? undefined : 'remove it, or check its spelling');
}
