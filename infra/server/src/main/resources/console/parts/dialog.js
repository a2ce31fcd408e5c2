// Every change goes through a dialog. Its question holds the object as the user saw it, so a live update cannot change its target.
import { el, submitted } from '../lib/dom.js';
import { isOutage, problemOf } from '../lib/http.js';
import { refreshSoon } from '../lib/loader.js';
import { notify, report } from '../lib/notices.js';
import { may, send } from '../lib/session.js';
import { state, update } from '../lib/state.js';
import { problemText } from './widgets.js';

/** @type {Field} */
const REASON = { name: 'reason', label: 'Reason', optional: true, hint: 'It goes on the audit trail.' };

/** The same request again, as after no answer, gets the same key, and so happens once. */
let attempt = { request: '', key: '' };
/** @type {Element | null} */
let opener = null;

/**
 * A button that asks a question. It is disabled if the role may not do it, or while what is on the screen may be out of date.
 * @type {(label: string, role: Role, question: () => Question | Promise<Question>, look?: string) => VNode}
 */
export function action(label, role, question, look = 'normal') {
  const obstacle = !may(role) ? `This takes the role ${role}.` : state.outage ? 'The server is away.' : undefined;
  return el(
    `button.${look}`,
    { key: label, type: 'button', disabled: Boolean(obstacle), title: obstacle, onClick: () => ask(question) },
    label,
  );
}

/** @param {() => Question | Promise<Question>} prepare */
async function ask(prepare) {
  try {
    const question = await prepare();
    attempt = { request: '', key: '' };
    update({ dialog: { question, sending: false, problem: null } });
  } catch (error) {
    notify({ id: 'unasked', tone: 'bad', text: problemOf(error).detail });
  }
}

/** @type {(question: Question, values: Record<string, string>) => Promise<void>} */
async function answer(question, values) {
  update({ dialog: { question, sending: true, problem: null } });
  try {
    if (question.typed && values.typed.toLowerCase() !== question.typed)
      throw new Error(`Type ${question.typed} to confirm.`);
    const change = question.change(values);
    /** @type {Api['ChangeResult']} */
    const { operation } = await send(change, { headers: headersFor(change, values.reason) });
    // The request may hold a secret.
    attempt = { request: '', key: '' };
    report(operation, change.cancels);
    if (state.dialog?.question === question) update({ dialog: null });
  } catch (error) {
    const problem = explained(problemOf(error));
    if (state.dialog?.question === question) update({ dialog: { question, sending: false, problem } });
    else notify({ id: 'unanswered', tone: 'bad', text: `${question.title}: ${problem.detail}` });
  }
  refreshSoon();
}

/** @param {Problem} problem */
function explained(problem) {
  if (problem.code === 'precondition-failed' && !/^The name \S+ is taken/.test(problem.detail)) {
    return {
      ...problem,
      detail: 'Nothing was done: it has been replaced or changed since you saw it.',
      hint: `${problem.detail} Close this, and look again.`,
    };
  }
  return isOutage(problem)
    ? { ...problem, hint: 'The change may have been made. Sending it again from here is safe.' }
    : problem;
}

/** @type {(change: Change, reason: string) => Record<string, string>} */
function headersFor(change, reason) {
  if (attempt.request !== JSON.stringify(change)) {
    attempt = {
      request: JSON.stringify(change),
      key: `console-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`,
    };
  }
  return {
    'Idempotency-Key': attempt.key,
    ...(change.pin && { 'If-Match': `"${change.pin}"` }),
    ...(change.creates && { 'If-None-Match': '*' }),
    ...(reason && { 'Holdfast-Reason': `UTF-8''${encodeURIComponent(reason)}` }),
  };
}

/** @param {HTMLDialogElement | null} dialog */
function showOrRestoreFocus(dialog) {
  if (!dialog) {
    queueMicrotask(() => opener instanceof HTMLElement && opener.focus());
    return;
  }
  opener = document.activeElement;
  dialog.showModal();
}

/** @type {(heading: string, onClose: () => void, body: Child) => VNode} */
export const modal = (heading, onClose, body) =>
  el(
    'dialog',
    { key: heading, ref: showOrRestoreFocus, onClose, 'aria-labelledby': 'dialog-title' },
    el('h2', { id: 'dialog-title' }, heading),
    body,
  );

/**
 * A long form may be sent with Enter while its end is out of sight.
 * @param {HTMLElement | null} problem
 */
const reveal = (problem) => void (problem && queueMicrotask(() => problem.scrollIntoView({ block: 'center' })));

/** @param {Field} field */
function input({ name, label, value, hint, optional, type = 'text', choices }) {
  // Browsers ignore 'off' for a password, and would fill in a saved token.
  const autocomplete = type === 'password' ? 'new-password' : 'off';
  const common = { name, required: !optional, autocomplete, spellcheck: false };
  return el(
    'label',
    null,
    el('span', null, label, optional && el('span.muted', null, ' (optional)')),
    choices
      ? el(
          'select',
          common,
          choices.map((choice) => el('option', { value: choice.value }, choice.label)),
        )
      : type === 'lines'
        ? el('textarea', { ...common, rows: 3, defaultValue: value })
        : el('input', { ...common, type, defaultValue: value }),
    hint && el('small.muted', null, hint),
  );
}

/** @param {NonNullable<typeof state.dialog>} dialog */
export function questionDialog({ question, sending, problem }) {
  const close = () => update({ dialog: null });
  const passwords = question.fields?.filter(({ type }) => type === 'password').map(({ name }) => name);
  return modal(
    question.title,
    close,
    el(
      'form',
      { onSubmit: submitted((values) => sending || answer(question, values), passwords) },
      question.text && el('div.explains', null, question.text),
      question.fields?.map(input),
      question.typed && input({ name: 'typed', label: `Type ${question.typed} to confirm` }),
      input(REASON),
      problem && el('div', { ref: reveal }, problemText(problem)),
      el(
        'footer',
        null,
        el('button', { type: 'button', onClick: close }, 'Back'),
        el(
          `button.${question.danger ? 'destroys' : 'primary'}`,
          { type: 'submit', 'aria-busy': sending },
          question.confirm,
        ),
      ),
    ),
  );
}
