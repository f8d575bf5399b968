import { type Config, configSchema } from '@/contract/config/config';
import { ConsoleError } from '@/contract/errors';
import { countOf } from '@/contract/wording';
import { applyPresets, underEarlierPresets } from '@/outbox/presets/apply-preset';
import type { Settings } from '@/outbox/presets/override';
import { applyDefaults, type WithDefaults } from './apply-defaults';
import { type FileProblem, parseConfigFile, refuse } from './config-file';
import { type ConfigInputs, configInputs } from './config-inputs';
import { type ConfigProblem, problemsOf } from './config-problems';
import type { Environment } from './fill-in-references';
import { includeFiles, type JoinedFiles, joinFiles } from './include-files';

/** A wrong default is reported once, where it is written, however many sources have it. */
function locateAll(problems: ConfigProblem[], { fileOf }: JoinedFiles, merged: WithDefaults): FileProblem[] {
  const located: FileProblem[] = [];
  const inherited = new Map<string, { problem: FileProblem; sources: string[] }>();
  for (const { path, message } of problems) {
    const [top, source, ...rest] = path;
    if (top !== 'sources' || !merged.isInherited(String(source), rest)) {
      located.push(fileOf(path).locate({ path, message }));
      continue;
    }
    const problem = fileOf(['defaults']).locate({ path: ['defaults', ...rest], message });
    const sources = inherited.get(problem.message)?.sources ?? [];
    inherited.set(problem.message, { problem, sources: [...sources, String(source)] });
  }
  for (const { problem, sources } of inherited.values()) {
    const others = sources.length > 1 ? ` and ${countOf(sources.length - 1, 'other source')}` : '';
    located.push({ ...problem, message: `${problem.message} (for ${sources[0]}${others})` });
  }
  return located;
}

export function parseConfig(
  text: string,
  fileName: string,
  environment: Environment = process.env,
  inputs: ConfigInputs = configInputs(),
): Config {
  const main = parseConfigFile(text, fileName, environment, inputs);
  const joined = joinFiles(main, includeFiles(main, environment, inputs));
  const merged = applyDefaults(joined.written);
  if (merged.problems.length > 0) refuse(locateAll(merged.problems, joined, merged));

  const { config, problems } = applyPresets(merged.config);
  if (problems.length > 0) refuse(locateAll(problems, joined, merged));

  const parsed = configSchema.safeParse(config);
  if (!parsed.success) refuse(locateAll(problemsOf(parsed.error.issues), joined, merged));
  for (const [name, settings] of Object.entries(parsed.data.sources)) {
    const earlier = underEarlierPresets((merged.config.sources as Settings)[name]);
    if (earlier.length > 0) Object.assign(settings, { underEarlierPresets: earlier });
  }
  return parsed.data;
}

export function loadConfig(file: string, inputs: ConfigInputs = configInputs()): Config {
  let text: string;
  try {
    text = inputs.readText(file);
  } catch (error) {
    throw new ConsoleError(
      'invalid-input',
      `${file} cannot be read as UTF-8 text: ${(error as Error).message}`,
    );
  }
  return parseConfig(text, file, process.env, inputs);
}
