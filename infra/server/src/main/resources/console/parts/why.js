import { el } from '../lib/dom.js';
import { count } from '../lib/format.js';
import { SlowRead } from '../lib/slow-read.js';
import { state } from '../lib/state.js';
import { card, empty, link } from './widgets.js';

/** @type {SlowRead<Explanation>} */
const answers = new SlowRead();

/**
 * The server's `why`, asked again after each load of its page.
 * @type {(kind: string, name: string, timeline: Query) => VNode}
 */
export function whyCard(kind, name, timeline) {
  const last = answers.want(`audit/why/${name}`, { kind }, state.loaded?.at);
  const known = last?.repeated ? last : null;
  return card(
    'Why',
    known?.answer ? sentences(known.answer, timeline) : empty(known?.problem?.detail ?? 'Reading the log…'),
    link('timeline', 'Timeline →', timeline),
  );
}

/** @type {(why: Explanation, timeline: Query) => VNode} */
const sentences = (why, timeline) =>
  el(
    'div.why',
    null,
    why.state.map((sentence) => el('p', null, sentence)),
    why.waiting.map((sentence) => el('p.callout.warn', null, sentence)),
    why.history.length > 0 &&
      el(
        'details',
        { key: 'history' },
        el('summary', null, 'History, newest first'),
        el(
          'ol',
          null,
          [...why.history]
            .reverse()
            .map((entry) =>
              el(
                'li',
                { key: entry.position },
                entry.text,
                ' ',
                link('timeline', 'Show', { ...timeline, at: entry.position }),
              ),
            ),
        ),
        why.omitted > 0 && el('p.muted', null, `The timeline has ${count(why.omitted, 'earlier one')}.`),
      ),
  );
