import { el, submitted } from '../lib/dom.js';
import { signIn } from '../lib/session.js';
import { state } from '../lib/state.js';
import { code } from '../parts/widgets.js';

export const signInForm = () =>
  el(
    'main.sign-in',
    null,
    el(
      'form.card',
      {
        onSubmit: submitted(({ token }) =>
          signIn(token.replace(/^bearer +/i, ''), 'The server does not know that token, or it has expired.'),
        ),
      },
      el('h1.brand', null, el('img', { src: 'icon.svg', alt: '' }), 'Holdfast'),
      el('p.muted', null, 'Run ', code('holdfast console'), ' for a link that signs you in, or paste a token.'),
      el(
        'label',
        null,
        'Token',
        el('input', { name: 'token', type: 'password', required: true, autocomplete: 'off', autofocus: true }),
      ),
      state.signInNote && el('p.problem', { role: 'alert' }, state.signInNote),
      el('button.primary', { type: 'submit' }, 'Sign in'),
    ),
  );
