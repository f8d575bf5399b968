/** Every limit that a caller can meet. Past one, a request is refused at once, or the answer says what was cut. */
export const limits = {
  requestBodyBytes: 2 * 1024 * 1024,
  /** A request's address and headers together, which is room for an export of `selectedIds` UUIDs. */
  requestHeadBytes: 1024 * 1024,
  /** API requests from one person, or from one address before sign-in, to one replica. */
  requestsPerMinute: 30_000,
  /** Characters in a filter. */
  filterLength: 2000,
  /** Conditions in a filter. */
  filterTerms: 50,
  /** Levels of parentheses in a filter, and of keys in one of its paths. */
  filterNesting: 16,
  /** Characters in a text that messages are found by. */
  findLength: 500,
  /** Messages that one search for a text gives. */
  matchesListed: 50,
  /** Rows that may have such a text only in a masked value, before the search takes it for a secret. */
  maskedMatches: 40,
  /** Levels of JSON in a text or binary column that a path can be looked up in. */
  jsonDepth: 100,
  /** Characters shown of a payload; bytes, if it is binary. The download has the rest. */
  payloadShown: 256 * 1024,
  /** The same for an error, the headers and each other column. */
  valueShown: 64 * 1024,
  /** Bytes of one value's text in an export or a download, which holds it in memory, compressed. */
  valueExported: 128 * 1024 * 1024,
  /** Exports and downloads that one process streams at once. */
  exportsAtOnce: 2,
  /** Causes listed for one state. The rows of rarer ones are counted together. */
  causesListed: 100,
  /** Days for which resolved alerts and past findings are kept. */
  pastDays: 90,
  /** Resolved alerts that the list of alerts has. */
  resolvedAlertsListed: 50,
  /** Sources in one post-mortem, the days that it can span, and its findings, alerts and operations, each. */
  postMortemSources: 20,
  postMortemDays: 30,
  postMortemItems: 200,
  /** Members of one group. */
  groupMembers: 2000,
  /** Dry runs of one person that have not finished. A group's counts once. */
  dryRunsAtOnce: 50,
  /** Rows that one operation can freeze. A purge of sent rows by age freezes none, and has no limit. */
  frozenRows: 1_000_000,
  /** Bytes of a payload or of headers that an edit or a correction reads or writes, and of a patch. */
  editedBytes: 256 * 1024,
  /** Steps in one patch. */
  patchSteps: 100,
  /** Rows that a dry run lists by id because a patch does not fit them. It counts them all. */
  misfitsListed: 100,
  /** Rules of automatic replay for one source, and the matching dead rows that each looks at. */
  autoReplayRules: 20,
  autoReplayedRows: 200_000,
  /** Masked values that one person's erasures can match in an hour. Each dry run tells whether such a value exists. */
  maskedValuesPerHour: 20,
  /** Rows from which an erasure learns the words that name its person, and how many of those it looks for. */
  erasureRowsRead: 1000,
  erasureWords: 5000,
  /** Partitions that one purge drops, oldest first. The rows of any others go one by one. */
  purgedPartitions: 500,
  /** Causes that one selection can name. */
  selectedCauses: 100,
  /** Columns that one selection can rename, and those that it can convert. A table has no more. */
  namedColumns: 1600,
  /** Sources on which one person can have a role of its own. */
  sourceRoles: 1000,
  /** Ids that one selection can name. */
  selectedIds: 10_000,
  /** Unconsumed messages that are kept track of for one inbox. Comparing waits while there are this many. */
  unconsumedMessages: 100_000,
  /** Violations of one check that are counted. */
  violationsCounted: 1000,
} as const;
