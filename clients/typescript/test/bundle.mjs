// Bundles a program for the Go tests: node bundle.mjs ENTRY PLATFORM OUTFILE
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const [entry, platform, outfile] = process.argv.slice(2);

// CommonJS packages in an ES module still need a require for Node's own modules.
const requireForNode = `import { createRequire } from "node:module"; const require = createRequire(${JSON.stringify(import.meta.url)});`;

await build({
  entryPoints: [entry],
  platform,
  outfile,
  bundle: true,
  format: "esm",
  logLevel: "warning",
  alias: { gamewire: fileURLToPath(new URL("../src/index.ts", import.meta.url)) },
  banner: { js: platform === "node" ? requireForNode : "" },
});
