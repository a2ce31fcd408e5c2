// The state at the slider's moment, which the server folds from the log.
import { el } from '../lib/dom.js';
import { bytes, count, number } from '../lib/format.js';
import { replicaState } from '../lib/replicas.js';
import { SlowRead } from '../lib/slow-read.js';
import { update } from '../lib/state.js';
import { nodeTable } from '../parts/nodes.js';
import { operationLink } from '../parts/operations.js';
import { stateOf } from '../parts/volumes.js';
import { badge, card, empty, facts, muted, nodeLink, volumeLink } from '../parts/widgets.js';

/** A volume takes only its own events. A node or the cluster takes all, so past this many the user has to ask. */
const QUICK_FOLD_EVENTS = 20_000;
const FEW = 8;

/** @type {SlowRead<PastState>} */
const answers = new SlowRead();
let insistedOn = 0;

/** @type {(event: LoggedEvent, route: Route) => VNode} */
export function pastCard({ position, aggregateType, subject }, { query: { volume, node, at } }) {
  const whole = !volume && (insistedOn === position || (at !== undefined && position <= QUICK_FOLD_EVENTS));
  const name = whole ? undefined : (volume ?? (aggregateType === 'volume' ? subject : undefined));
  const query = { volume: name, node: whole ? node : undefined, at: position };
  const insist = () => {
    insistedOn = position;
    update({});
  };
  const offer = !volume && !whole && el('button.small', { onClick: insist }, `Show ${node ?? 'the whole cluster'}`);
  if (!whole && !name) return card('At this moment', empty('Move the slider to see how things stood.'), offer);

  const last = answers.want('audit/state', query);
  const shown = last && last.query.volume === query.volume && last.query.node === query.node ? last : null;
  const current = Boolean(shown?.repeated);
  const body = shown?.answer
    ? name
      ? volumeThen(shown.answer)
      : clusterThen(shown.answer)
    : empty(shown?.problem?.detail ?? 'Reading the log…');
  return card(
    `${name ?? node ?? 'The cluster'} at this moment`,
    el(current ? 'div.past' : 'div.past.stale', { 'aria-busy': !current }, body),
    offer,
  );
}

/** @param {PastState} past */
const running = ({ operations }) =>
  operations.length === 0
    ? muted('nothing')
    : [
        operations
          .slice(0, FEW)
          .map((operation) =>
            el(
              'div',
              null,
              operationLink(operation),
              ` ${operation.target}`,
              operation.waitingOn && muted(` waits on ${operation.waitingOn}`),
            ),
          ),
        operations.length > FEW && muted(`and ${number(operations.length - FEW)} more`),
      ];

/** @param {PastState} past */
function volumeThen(past) {
  const [volume] = past.volumes;
  return facts([
    ['Health', [badge(volume.health), muted(` ${bytes(volume.sizeBytes)}, epoch ${volume.epoch}`)]],
    ['State', stateOf(volume)],
    [
      'Replicas',
      volume.replicas.map((replica) =>
        el('div.replica', null, nodeLink(replica.node), ' ', badge(replicaState(replica))),
      ),
    ],
    ['Running', running(past)],
  ]);
}

/** @param {PastState} past */
function clusterThen(past) {
  const unwell = past.volumes.filter(({ health }) => health !== 'healthy');
  return [
    facts([
      [
        'Volumes',
        [
          `${count(past.volumes.length, 'volume')}, ${number(past.volumes.length - unwell.length)} healthy`,
          unwell
            .slice(0, FEW)
            .map((volume) => el('div.replica', null, volumeLink(volume.name), ' ', badge(volume.health))),
        ],
      ],
      ['Running', running(past)],
    ]),
    nodeTable(past.nodes),
  ];
}
