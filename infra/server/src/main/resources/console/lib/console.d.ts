// scripts/check-console generates the module `api` from the server's OpenAPI document.
type Api = import('api').components['schemas'];

type Volume = Api['VolumeInfo'];
type Replica = Api['ReplicaInfo'];
type Limits = Api['Limits'];
type IoRates = Api['IoRates'];
type IoSample = Api['IoSample'];
type Snapshot = Api['SnapshotInfo'];
type Backup = Api['BackupInfo'];
type Target = Api['TargetInfo'];
type Schedule = Api['Schedule'];
type ClusterNode = Api['NodeInfo'];
type NodeSummary = Api['NodeSummary'];
type Cluster = Api['ClusterInfo'];
type Operation = Api['OperationInfo'];
type PastOperation = Api['PastOperation'];
type Progress = Api['Progress'];
type Identity = Api['WhoAmI'];
type Summary = Api['Summary'];
type Explanation = Api['Explanation'];
type PastState = Api['PastState'];
type DeparturePlan = Api['DeparturePlan'];
type MaintenancePlan = Api['MaintenancePlan'];
type Settings = Api['Settings'];
type Page<T> = Omit<Api['PageVolumeInfo'], 'items'> & { items: T[] };
type RequestBody = Api[
  | `${'Volume' | 'Attach' | 'Detach' | 'Expand' | 'Salvage' | 'Scrub'}Request`
  | `${'Backup' | 'Target' | 'Schedule' | 'Promote'}Request`
  | `${'Node' | 'Settings'}Patch`];

/** The document leaves `data` open, as it differs with the event's type. */
type LoggedEvent = Omit<Api['EventInfo'], 'data'> & { data: Record<string, any> };

/** The console makes up problems of its own, with fewer fields. */
type Problem = Pick<Api['Problem'], 'status' | 'code' | 'detail'> & Partial<Api['Problem']>;

interface VNode {
  type: string;
  props: object;
}
type Child = VNode | string | number | boolean | null | undefined | Child[];
type Tone = 'good' | 'warn' | 'bad' | 'busy' | 'undone' | 'plain';
type Role = 'viewer' | 'operator' | 'admin';
type Query = Record<string, string | number | null | undefined>;
type Read = <T = any>(path: string, query?: Query) => Promise<T>;

interface Route {
  section: string;
  name: string;
  query: Record<string, string>;
}

/** One screen. It is loaded again after events, and every second while it is `moving`, as progress is no event. */
interface View<T> {
  title(route: Route): string;
  load(read: Read, route: Route): Promise<T>;
  draw(data: T, route: Route): Child;
  moving?(data: T): boolean;
}

/** `pin` is the identity that the user saw. */
interface Change {
  method: string;
  path: string;
  query?: Query;
  body?: RequestBody;
  pin?: string;
  /** It makes something, and is refused if the name is taken. */
  creates?: boolean;
  /** The answer is the operation that it cancels. */
  cancels?: boolean;
}

interface Field {
  name: string;
  label: string;
  value?: string;
  hint?: string;
  optional?: boolean;
  type?: 'text' | 'number' | 'password' | 'lines';
  choices?: { value: string; label: string }[];
}

/** What a dialog asks before a change. With `typed`, the user has to type that name. */
interface Question {
  title: string;
  text?: Child;
  fields?: Field[];
  confirm: string;
  danger?: boolean;
  typed?: string;
  change(values: Record<string, string>): Change;
}

interface Notice {
  id: string;
  tone: Tone;
  text: string;
  operation?: Operation;
  cancelled?: boolean;
}
