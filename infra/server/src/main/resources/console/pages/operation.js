import { cancel, mayBeCancelled } from '../actions/operation.js';
import { el } from '../lib/dom.js';
import { lasted, title, words } from '../lib/format.js';
import { action } from '../parts/dialog.js';
import { note, targetLink } from '../parts/operations.js';
import { table } from '../parts/table.js';
import { whyCard } from '../parts/why.js';
import { badge, card, code, facts, pageHead, progress, when } from '../parts/widgets.js';

/** @type {View<Operation>} */
export const operationPage = {
  title: ({ name }) => name,

  load: (read, { name }) => read(`operations/${name}`),

  moving: (operation) => operation.state === 'running',

  draw: (operation) => [
    pageHead(
      `${title(operation.kind)} ${operation.target}`,
      badge(operation.state),
      mayBeCancelled(operation) &&
        action(
          'Cancel',
          operation.targetId.startsWith('vol-') || operation.kind === 'verify-backup' ? 'operator' : 'admin',
          () => cancel(operation),
          'danger',
        ),
    ),
    el(
      'div.columns',
      null,
      el(
        'div.page',
        null,
        card(
          'Steps',
          table(
            operation.steps,
            {
              Step: (step) => title(step.name),
              State: (step) => badge(step.state),
              Started: (step) => when(step.startedAt),
              Time: lasted,
            },
            'It has no steps.',
          ),
        ),
        whyCard(
          'operation',
          operation.id,
          operation.targetId.startsWith('vol-')
            ? { volume: operation.target, until: operation.endedAt }
            : { operation: operation.id },
        ),
      ),
      card(
        'Details',
        facts([
          ['Target', targetLink(operation)],
          ['Progress', operation.progress && progress(operation.progress)],
          ['Waits on', operation.waitingOn],
          ['Outcome', operation.reason && `${operation.reason.detail} (${words(operation.reason.code)})`],
          ['Started by', operation.actor],
          ['Reason', note(operation)],
          ['Started', when(operation.startedAt)],
          ['Time', lasted(operation)],
          ['ID', code(operation.id)],
        ]),
      ),
    ),
  ],
};
