// What outlasts a reload, until the tab closes. A page that is embedded may have no storage, and any may fill it.

export function recall(key: string): string | undefined {
  try {
    return sessionStorage.getItem(`gestus.${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Returns whether it was stored. */
export function store(key: string, value: string): boolean {
  try {
    sessionStorage.setItem(`gestus.${key}`, value);
    return true;
  } catch {
    return false;
  }
}
