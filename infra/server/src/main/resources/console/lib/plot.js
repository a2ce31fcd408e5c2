// The arithmetic of a line chart, in a box of 100 by 100 that is stretched to fit.

export const SPAN_MILLIS = 300_000;

/**
 * The least round value that has room for the peak: 1, 2 or 5 times a power of ten, in the unit that shows it.
 * @param {number} peak
 * @param {number} base of the units, such as 1024 for bytes
 */
export function ceiling(peak, base) {
  let unit = 1;
  while (peak > unit * base) unit *= base;
  return unit * ([2, 4, 10, 20, 50, 100, 200, 500].find((step) => unit * step >= peak) ?? base);
}

/**
 * An SVG path that ends at the right edge. It breaks where a value is null, and a lone value is a dot.
 * @param {{time: number, value: number | null}[]} points oldest first
 * @param {number} top the value at the upper edge
 */
export function path(points, top) {
  const end = points.at(-1)?.time ?? 0;
  const shown = points.filter(({ time }) => end - time <= SPAN_MILLIS);
  return shown
    .map(({ time, value }, index) => {
      if (value === null) return '';
      const place = [1 - (end - time) / SPAN_MILLIS, 1 - value / top].map((share) => Math.round(1e4 * share) / 100);
      return index === 0 || shown[index - 1].value === null ? `M${place}h0` : `L${place}`;
    })
    .join('');
}
