/**
 * Reads one `key=value` a line. The server judges the keys and values.
 * @param {string} text
 */
export function parseLabels(text) {
  const labels = new Map();
  for (const line of text.split(/\r\n?|\n/).filter((each) => each.trim() !== '')) {
    const at = line.indexOf('=');
    const key = line.slice(0, at).trim();
    if (at < 0) throw new Error(`Write the label “${line.trim()}” as key=value.`);
    if (labels.has(key)) throw new Error(`The label “${key}” is given twice.`);
    labels.set(key, line.slice(at + 1).trim());
  }
  return Object.fromEntries(labels);
}

/** @param {Record<string, string>} labels */
export const labelLines = (labels) => Object.entries(labels).map(([key, value]) => `${key}=${value}`);
