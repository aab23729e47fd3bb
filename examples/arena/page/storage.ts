// What a tab keeps across a reload. A browser may block its storage, and the page then works without.

export function load(key: string): string | undefined {
  try {
    return sessionStorage.getItem(`arena ${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function save(key: string, value: string): void {
  try {
    sessionStorage.setItem(`arena ${key}`, value);
  } catch {
    // A reload will start afresh.
  }
}
