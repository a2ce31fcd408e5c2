import { bytes, number } from './format.js';

const SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti'];

/** @param {Limits} limits */
export const limitsText = ({ iops, bytesPerSecond }) =>
  [iops && `${number(iops)} IOPS`, bytesPerSecond && `${bytes(bytesPerSecond)}/s`].filter(Boolean).join(', ');

/**
 * As a person would type it, and without rounding, since it may be sent back.
 * @param {number} size
 */
function quantity(size) {
  let unit = 0;
  while (size % 1024 === 0 && unit < SUFFIXES.length - 1) {
    size /= 1024;
    unit++;
  }
  return `${size}${SUFFIXES[unit]}`;
}

/**
 * What a dialog's two fields start with.
 * @param {Limits} limits
 */
export const limitValues = ({ iops, bytesPerSecond }) => ({
  iops: String(iops ?? ''),
  throughput: bytesPerSecond ? quantity(bytesPerSecond) : '',
});

/**
 * An empty field is no limit.
 * @type {(iops: string, throughput: string) => Api['LimitsRequest']}
 */
export const parseLimits = (iops, throughput) => ({ iops: Number(iops), bytesPerSecond: throughput || 0 });
