/**
 * Routes live in the fragment, as in `#/volumes/data?search=x`, so each screen has a link that the server need not know.
 * @param {string} hash
 * @returns {Route}
 */
export function parseRoute(hash) {
  const [, path, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(hash) ?? ['', '', ''];
  const [section, name = ''] = path.toLowerCase().split('/');
  return { section: section || 'overview', name, query: Object.fromEntries(new URLSearchParams(query)) };
}

export const currentRoute = () => parseRoute(location.hash);

/**
 * Empty values are left out.
 * @type {(path: string, query?: Query) => string}
 */
export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => (value ?? '') !== '');
  return given.length > 0
    ? `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`
    : path;
}

/** @type {(path: string, query?: Query) => string} */
export const href = (path, query) => `#/${withQuery(path, query)}`;

/** @param {Route} route */
export const pathOf = (route) => (route.name ? `${route.section}/${route.name}` : route.section);

/**
 * This page, with some of its query changed.
 * @param {Query} changes
 */
export function hrefWith(changes) {
  const route = currentRoute();
  return href(pathOf(route), { ...route.query, ...changes });
}

/**
 * Changes the query without a new entry in the browser's history.
 * @param {Query} changes
 */
export function refine(changes) {
  history.replaceState(null, '', hrefWith(changes));
  dispatchEvent(new Event('hashchange'));
}
