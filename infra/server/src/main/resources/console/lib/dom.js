import { h } from './preact.js';

/**
 * An element, as in `el('td.number', {title}, children)`. Strings become text nodes, never markup.
 * @param {string} name a tag, and classes after dots
 * @param {Record<string, unknown> | null} [attributes]
 * @param {...Child} children
 */
export function el(name, attributes, ...children) {
  const [tag, ...classes] = name.split('.');
  return h(tag, classes.length > 0 ? { ...attributes, class: classes.join(' ') } : (attributes ?? null), ...children);
}

/** @param {Event} event */
export const valueOf = (event) => /** @type {HTMLInputElement} */ (event.currentTarget).value;

/**
 * Keeps a form from being submitted by the browser, and passes on its values.
 * @param {(values: Record<string, string>) => void} take
 * @param {string[]} exact the fields whose surrounding spaces count
 */
export function submitted(take, exact = []) {
  return (/** @type {Event} */ event) => {
    event.preventDefault();
    const form = [...new FormData(/** @type {HTMLFormElement} */ (event.currentTarget))];
    take(
      Object.fromEntries(form.map(([name, value]) => [name, exact.includes(name) ? `${value}` : `${value}`.trim()])),
    );
  };
}
