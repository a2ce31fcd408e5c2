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
  body?: object;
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
  type?: 'text' | 'number' | 'lines';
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
