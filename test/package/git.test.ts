import { gitUrl } from './install';
import { testInstalled } from './installed';

// The git URL is built as it is installed, so it can be the one that is built for a sub-path.
testInstalled(gitUrl, '/tools/outbox');
