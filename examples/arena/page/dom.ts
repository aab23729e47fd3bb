// Helpers for the document. Strings become text nodes, so what players type is never read as markup.

type Child = Node | string;

/** Returns the element with an id, which must be of a type. */
export function byId<T extends Element>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new TypeError(`index.html has no ${type.name} with the id ${id}`);
  }
  return found;
}

/** Makes an element with some properties and children. */
export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]>,
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Sets the text of an element, or of the one with an id, if that differs. So a screen reader hears only changes, and a selection survives. */
export function setText(target: Element | string, text: string): void {
  const element = typeof target === "string" ? byId(target, Element) : target;
  if (element.textContent !== text) {
    element.textContent = text;
  }
}

/** Returns a function that calls `render` whenever its argument differs from the last, as JSON. */
export function onChange<T>(render: (value: T) => void): (value: T) => void {
  let last: string | undefined;
  return (value) => {
    const text = JSON.stringify(value);
    if (text !== last) {
      last = text;
      render(value);
    }
  };
}

/** Writes a change with its sign. */
export function signed(change: number): string {
  return change < 0 ? `−${-change}` : `+${change}`;
}
