/**
 * The least role of each endpoint, written out so that a slip in the contract fails a test. The second item is a
 * query or body that the endpoint accepts, where it needs one.
 */
export const leastRoles = {
  'GET /sources': ['viewer'],
  'GET /sources/{name}': ['viewer'],
  'GET /sources/{name}/history': ['viewer'],
  'POST /sources/{name}/read': ['operator'],
  'GET /sources/{name}/doctor': ['viewer'],
  'GET /setup': ['admin'],

  'GET /sources/{name}/message-view': ['viewer'],
  'GET /sources/{name}/message-count': ['viewer'],
  'GET /sources/{name}/message-matches': ['viewer', { find: '1' }],
  'GET /sources/{name}/message-export': ['viewer'],
  'GET /sources/{name}/filter-suggestions': ['viewer'],
  'GET /sources/{name}/causes': ['viewer'],
  'GET /sources/{name}/messages': ['viewer'],
  'GET /sources/{name}/messages/{id}': ['viewer'],
  'GET /sources/{name}/messages/{id}/payload': ['viewer'],
  'GET /sources/{name}/messages/{id}/timeline': ['viewer'],
  'POST /sources/{name}/messages/{id}/reveal': ['operator', { reason: 'To test' }],

  'GET /sources/{name}/auto-replay': ['viewer'],
  'POST /sources/{name}/auto-replay/approve': ['approver', { hash: 'x' }],
  'POST /sources/{name}/auto-replay/withdraw': ['operator', { hash: 'x' }],

  'GET /sources/{name}/capabilities': ['viewer'],
  'GET /operations': ['viewer'],
  'POST /operations': ['operator', { source: 'billing', kind: 'replay' }],
  'GET /operations/{id}': ['viewer'],
  'GET /operations/{id}/drift': ['viewer'],
  'GET /operations/{id}/receipt': ['viewer'],
  'GET /operations/{id}/receipt/download': ['viewer'],
  'POST /operations/{id}/submit': ['operator', { reason: 'To test' }],
  'POST /operations/{id}/approve': ['approver'],
  'POST /operations/{id}/reject': ['approver'],
  'POST /operations/{id}/break-glass': ['admin', { reason: 'To test' }],
  'POST /operations/{id}/review': ['approver'],
  'POST /operations/{id}/acknowledge': ['operator'],
  'POST /operations/{id}/pause': ['operator'],
  'POST /operations/{id}/resume': ['operator'],
  'POST /operations/{id}/pace': ['operator', { rowsPerSecond: 1 }],
  'POST /operations/{id}/cancel': ['operator'],

  'GET /sources/{name}/reconciliation': ['viewer'],
  'GET /sources/{name}/unconsumed': ['viewer', { inbox: 'mailer' }],

  'GET /alerts': ['viewer'],
  'POST /sources/{name}/silences': ['operator', { for: '1h', reason: 'To test' }],
  'POST /sources/{name}/silences/{id}/end': ['operator'],
  'GET /metrics': ['viewer'],
  'GET /store': ['public'],

  'GET /retention': ['viewer'],
  'GET /sources/{name}/retention/forecast': ['viewer'],
  'POST /sources/{name}/retention/approve': ['approver', { hash: 'stale' }],
  'GET /sources/{name}/holds/matches': ['viewer'],
  'POST /sources/{name}/holds': ['operator', { type: 'OrderPaid', reason: 'To test' }],
  'POST /sources/{name}/holds/{id}/lift': ['approver', { reason: 'To test' }],
  'GET /sources/{name}/archives': ['viewer'],
  'GET /sources/{name}/archives/messages': ['viewer', { find: '1' }],
  'GET /operations/{id}/archive': ['operator'],

  'GET /audit': ['viewer', { limit: 1000 }],
  'GET /audit/export': ['viewer'],
  'GET /audit/verification': ['admin'],

  'GET /users': ['admin'],
  'POST /users': ['admin', { email: 'new@example.com', role: 'admin' }],
  'POST /users/{id}': ['admin', { role: 'admin' }],
  'POST /users/{id}/invitation': ['admin'],
  'GET /tokens': ['viewer'],
  'POST /tokens': ['viewer', { name: 'another' }],
  'DELETE /tokens/{id}': ['viewer'],
  'POST /invitations/check': ['public', { code: 'unknown' }],
  'POST /invitations/accept': ['public', { code: 'unknown', password: 'a long enough password' }],
  'GET /session': ['public'],
  'POST /session': ['public'],
  'POST /session/demo': ['public', { role: 'admin' }],
  'GET /session/oidc': ['public'],
  'GET /session/oidc/callback': ['public'],

  'GET /demo/services': ['viewer'],
  'POST /demo/services/{name}': ['operator'],
  'POST /demo/services/{name}/poison': ['operator'],

  'GET /openapi.json': ['public'],
  'GET /config.schema.json': ['public'],

  // Last, because it ends the sessions that the others are tried with.
  'DELETE /session': ['viewer'],
};
