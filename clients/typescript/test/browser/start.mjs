import { launch } from "puppeteer-core";

const launchOptions = {
  chromium: {
    pipe: true,
    // A hidden tab must be throttled as a player's is.
    ignoreDefaultArgs: ["--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding"],
    args: [
      "--disable-gpu",
      "--disable-component-update",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE ::1, EXCLUDE localhost",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  },
  // No name but localhost resolves, so the browser's own services reach nobody.
  firefox: { browser: "firefox", extraPrefsFirefox: { "network.dns.disabled": true, "network.trr.mode": 5 } },
};

/** Starts a headless "chromium" or "firefox" that reaches only this machine. */
export function startBrowser(kind, executablePath) {
  return launch({ executablePath, timeout: 120_000, ...launchOptions[kind] });
}
