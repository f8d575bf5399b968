import { accessEndpoints } from './access';
import { alertEndpoints } from './alerts';
import { auditEndpoints } from './audit';
import { autoReplayEndpoints } from './auto-replay';
import { configEndpoints } from './config';
import { demoEndpoints } from './demo';
import { doctorEndpoints } from './doctor';
import { healthEndpoints } from './health';
import { messageEndpoints } from './messages';
import { operationEndpoints } from './operations';
import { postMortemEndpoints } from './post-mortem';
import { reconciliationEndpoints } from './reconciliation';
import { referenceEndpoints } from './reference';
import { retentionEndpoints } from './retention';
import { setupEndpoints } from './setup';
import { storeEndpoints } from './store';

export const endpoints = {
  ...healthEndpoints,
  ...messageEndpoints,
  ...operationEndpoints,
  ...retentionEndpoints,
  ...autoReplayEndpoints,
  ...reconciliationEndpoints,
  ...alertEndpoints,
  ...postMortemEndpoints,
  ...storeEndpoints,
  ...doctorEndpoints,
  ...setupEndpoints,
  ...configEndpoints,
  ...auditEndpoints,
  ...accessEndpoints,
  ...demoEndpoints,
  ...referenceEndpoints,
};

export type EndpointName = keyof typeof endpoints;
