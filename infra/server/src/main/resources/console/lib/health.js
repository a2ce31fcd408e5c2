const PATIENCE_MILLIS = 5000;

/**
 * What the server's own health check says of each of its parts. It is empty where a proxy passes on only the API and the console.
 * @returns {Promise<Record<string, string>>}
 */
export async function readHealth() {
  const stop = new AbortController();
  setTimeout(() => stop.abort(), PATIENCE_MILLIS);
  try {
    const response = await fetch('../q/health/well', { cache: 'no-store', signal: stop.signal });
    /** @type {{checks: {status: string, data?: object}[]}} */
    const { checks } = await response.json();
    return Object.assign({}, ...checks.filter(({ status }) => status !== 'UP').map(({ data }) => data));
  } catch {
    return {};
  }
}
