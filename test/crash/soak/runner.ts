// The runner of `serve` alone: the web server takes most of the time that a console needs to start.
import { readFileSync } from 'node:fs';
import { runOperations } from '@/core/operations/runner/run-operations';
import { parseConfig } from '@/server/config/load-config';
import { openContext } from '@/server/open-context';

const [file] = process.argv.slice(2);
const place = { dataDir: '', host: '127.0.0.1', port: 3000 };
const { context } = await openContext(parseConfig(readFileSync(file, 'utf8'), file), place, 'runner');
await runOperations(context, new AbortController().signal);
