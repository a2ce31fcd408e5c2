import { el } from '../lib/dom.js';
import { shortTime, title } from '../lib/format.js';
import { dismiss } from '../lib/notices.js';
import { currentRoute, href, pathOf } from '../lib/route.js';
import { signOut } from '../lib/session.js';
import { state, update } from '../lib/state.js';
import { pageFor } from '../pages/pages.js';
import { signInForm } from '../pages/sign-in.js';
import { questionDialog } from './dialog.js';
import { keyHelp, SECTIONS } from './keys.js';
import { nextTheme, theme } from './theme.js';
import { empty, link, problemText } from './widgets.js';

export function shell() {
  if (state.signed !== 'in') {
    document.title = 'Holdfast';
    return state.signed === 'out' && signInForm();
  }
  const route = currentRoute();
  document.title = `${state.outage ? '(offline) ' : ''}${pageFor(route).title(route)} · Holdfast`;
  return [
    topBar(route),
    state.outage && outageBanner(state.outage, route),
    el(state.outage ? 'main.stale' : 'main', { key: pathOf(route) }, content(route)),
    el('div.notices', { role: 'status' }, state.notices.map(notice)),
    state.dialog && questionDialog(state.dialog),
    state.help && keyHelp(),
  ];
}

/** @param {Route} route */
function content(route) {
  const { loaded, refusal, outage } = state;
  // While another query of the same page loads, the last answer stays, and with it the focus in its filters.
  const page = loaded?.path === pathOf(route) && pageFor(route).draw(loaded.data, route);
  return [
    refusal && problemText(refusal),
    el(refusal ? 'div.page.stale' : 'div.page', null, page || (!refusal && !outage && empty('Loading…'))),
  ];
}

/** @param {Route} route */
const topBar = (route) =>
  el(
    'header.top',
    null,
    el('a.brand', { href: href('') }, el('img', { src: 'icon.svg', alt: '' }), 'Holdfast'),
    el(
      'nav',
      { 'aria-label': 'Sections' },
      Object.keys(SECTIONS).map((section) =>
        el(
          'a',
          { href: href(section), 'aria-current': section === route.section ? 'page' : undefined },
          title(section),
        ),
      ),
    ),
    el(
      'div.session',
      null,
      connection(),
      state.identity &&
        el(
          'span.muted.identity',
          null,
          state.identity.actor,
          state.identity.role !== state.identity.actor && ` · ${state.identity.role}`,
        ),
      el('button.quiet', { onClick: nextTheme }, `Theme: ${theme()}`),
      el('button.quiet', { onClick: () => update({ help: true }) }, 'Keys'),
      el('button.quiet', { onClick: signOut }, 'Sign out'),
    ),
  );

function connection() {
  const [tone, text, meaning] = state.outage
    ? ['bad', 'Offline', state.outage.detail]
    : state.slow
      ? ['warn', 'Waiting', 'The server is slow to answer.']
      : state.following
        ? ['good', 'Live', 'Events show as they happen.']
        : ['plain', 'Polling', 'There is no event stream, so the page is read every few seconds.'];
  return el(`span.badge.connection.${tone}`, { title: meaning }, text);
}

/** @type {(outage: Problem, route: Route) => VNode} */
const outageBanner = (outage, route) =>
  el(
    'div.banner',
    { role: 'alert' },
    el('strong', null, outage.detail),
    ' ',
    state.loaded?.path === pathOf(route) && `This is how things stood at ${shortTime(state.loaded.at)}. `,
    'Trying again…',
  );

/** @param {Notice} each */
const notice = ({ id, tone, text, operation }) =>
  el(
    `div.notice.${tone}`,
    { key: id },
    el('span', null, text, ' ', operation && link(`operations/${operation.id}`, 'Details')),
    el('button.quiet', { 'aria-label': 'Dismiss', onClick: () => dismiss(id) }, '×'),
  );
