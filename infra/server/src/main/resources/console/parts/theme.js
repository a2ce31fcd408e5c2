import { update } from '../lib/state.js';

const KEY = 'holdfast.theme';
const THEMES = ['auto', 'light', 'dark'];

export const theme = () => THEMES.find((each) => each === localStorage.getItem(KEY)) ?? 'auto';

export function applyTheme() {
  document.documentElement.dataset.theme = theme();
}

export function nextTheme() {
  localStorage.setItem(KEY, THEMES[(THEMES.indexOf(theme()) + 1) % THEMES.length]);
  applyTheme();
  update({});
}
