/** Returns a web address as an http or https URL, or throws a TypeError. In a page, a path alone means the page's own server. */
export function parseAddress(text: string | URL): URL {
  const given = String(text);
  let url: URL | undefined;
  try {
    url = new URL(given.replace(/^ws(s?):/i, "http$1:"), given.startsWith("/") ? globalThis.location?.href : undefined);
  } catch {
    // The error below says more.
  }
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new TypeError("the address must be an http or https URL with no password, such as https://play.example.com/gamewire");
  }
  if (url.pathname === "/") {
    url.pathname = "/gamewire";
  }
  url.hash = "";
  return url;
}

/** Reports whether whoever answers at an address is the server that it names: TLS says so, or it is on this machine. */
export function isVouchedFor(address: URL): boolean {
  return address.protocol === "https:" || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(address.hostname);
}
