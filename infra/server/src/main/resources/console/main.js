import { render } from './lib/preact.js';
import { startLoading } from './lib/loader.js';
import { resume } from './lib/session.js';
import { drawWith, update } from './lib/state.js';
import { startFollowing } from './lib/stream.js';
import { pageFor } from './pages/pages.js';
import { listenForKeys } from './parts/keys.js';
import { shell } from './parts/shell.js';
import { applyTheme } from './parts/theme.js';

const root = /** @type {HTMLElement} */ (document.getElementById('app'));

applyTheme();
drawWith(() => render(shell(), root));
addEventListener('resize', () => update({}));
listenForKeys();
resume();
startLoading(pageFor);
startFollowing();
