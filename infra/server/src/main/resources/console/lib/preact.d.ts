// The part of Preact that the console uses. The server gives its WebJar's module under this name.
export function h(tag: string, attributes: object | null, ...children: Child[]): VNode;
export function render(tree: Child, parent: Element): void;
