// The answers of the HTTP API. Kinds, states and types are plain strings, as a newer server may know more of them.
interface Page<T> {
  items: T[];
  next: string | null;
}
interface Problem {
  status: number;
  code: string;
  detail: string;
  hint?: string | null;
}
interface Identity {
  actor: string;
  role: string;
}
interface Progress {
  copiedBytes: number;
  totalBytes: number;
  bytesPerSecond: number;
  secondsLeft: number | null;
}
interface Replica {
  id: string;
  node: string;
  state: string;
  resyncing: boolean;
  unreachableSince?: string | null;
  progress?: Progress | null;
}

interface Volume {
  name: string;
  id: string;
  revision: number;
  labels: Record<string, string>;
  sizeBytes: number;
  requestedSizeBytes?: number;
  kind: string;
  replicaCount: number;
  nodeTags: string[];
  state: string;
  health: string;
  conditions?: { code: string; detail: string; since: string }[];
  epoch: number;
  attachment: { id: string; node: string; uri: string | null; sizeBytes?: number | null } | null;
  replicas: Replica[];
  waitingOn?: string | null;
  createdAt: string;
  from?: { volume: string | null; snapshot: string | null } | null;
  schedules?: { name: string; everySeconds: number; keep: number }[];
}

interface Snapshot {
  name: string;
  id: string;
  volumeId: string;
  state: string;
  sizeBytes: number | null;
  usedBytes: number | null;
  schedule: string | null;
  temporary: boolean;
  takenAt: string | null;
}

interface NodeBrief {
  name: string;
  id: string;
  state: string;
  reachable: boolean;
  cordoned: boolean;
  version: string;
  zone: string | null;
  tags: string[];
  capacityBytes: number;
  reservedBytes: number;
  activeRebuilds: number;
}

interface Disk {
  id: string;
  path: string | null;
  capacityBytes: number;
  reservedBytes: number;
  freeBytes: number | null;
}

interface ClusterNode extends NodeBrief {
  disks: Disk[];
  differences: { kind: string; path: string | null; detail: string; operationId: string | null }[];
}

interface Cluster {
  id: string;
  version: string;
  serverVersion: string;
  state: string;
  members: { name: string; online: boolean }[];
  quorum: number;
  expectedVotes: number;
  quorate: boolean;
  failuresTolerated: number;
  drift: { node: string; kind: string; detail: string }[];
}

interface Step {
  name: string;
  state: string;
  startedAt: string;
  endedAt: string | null;
}

interface OperationBrief {
  id: string;
  kind: string;
  target: string;
  actor: string;
  note: string | null;
  waitingOn: string | null;
  startedAt: string;
}

interface Operation extends OperationBrief {
  targetId: string;
  state: string;
  reason: { code: string; detail: string; eventId: string | null } | null;
  progress: Progress | null;
  steps: Step[];
  endedAt: string | null;
}

interface LoggedEvent {
  position: number;
  id: string;
  type: string;
  aggregateType: string;
  aggregateId: string;
  subject: string | null;
  time: string;
  actor: string;
  initiatedBy: string;
  operationId: string | null;
  causedBy: string | null;
  data: Record<string, any>;
}

interface Summary {
  position: number;
  volumes: number;
  sizeBytes: number;
  byHealth: Record<string, number>;
  byState: Record<string, number>;
  runningOperations: number;
}

interface Explanation {
  state: string[];
  waiting: string[];
  history: { position: number; operationId: string | null; text: string }[];
  omitted: number;
}

interface PastState {
  position: number;
  time: string;
  nodes: NodeBrief[];
  volumes: Volume[];
  operations: OperationBrief[];
}

interface DeparturePlan {
  moves: { volume: string; to: string | null; obstacle: string | null }[];
  attached: string[];
  degraded: string[];
  lost: { id: string; name: string }[];
  refusals: Problem[];
}

type Settings = Record<string, number>;
