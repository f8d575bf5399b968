import { ConsoleError, invalidFields } from '@/contract/errors';
import { kindTraits, selectedState } from '@/contract/kinds';
import type { State } from '@/contract/states';
import type { Context } from '@/core/context';
import type { Source } from '@/core/sources/source';
import { readOnlyReasons } from '@/outbox/changes';
import { whyNotAllowed } from './allowed-kinds';
import type { OperationRequest } from './insert-operation';
import { strategyOf } from './kinds/kinds';

/** Refuses what could never run, and returns the state of the rows that the request is about. */
export async function checkRequest(
  context: Context,
  source: Source,
  request: OperationRequest,
): Promise<State> {
  const { kind, archive, selection } = request;
  if (!source.settings.writable) throw new ConsoleError('not-supported', readOnlyReasons.setting);
  const notAllowed = whyNotAllowed(source.settings, kind);
  if (notAllowed) throw new ConsoleError('not-supported', notAllowed);
  if (request.change && !kindTraits[kind].changesContent)
    throw invalidFields({ path: 'change', problem: 'only an edit or a correction has one.' });
  const state = selectedState(kind, selection.state);
  if (!archive && !kindTraits[kind].erases && !(state && kindTraits[kind].archiveOptionalFor.includes(state)))
    throw invalidFields({ path: 'archive', problem: 'only a purge of sent rows can go without an archive.' });
  const strategy = strategyOf(request);
  if (selection.archived && !strategy.takesArchived)
    throw invalidFields({
      path: 'select.archived',
      problem: 'it is for a replay of rows whose `state` is sent.',
    });
  return strategy.check(context, source, request);
}
