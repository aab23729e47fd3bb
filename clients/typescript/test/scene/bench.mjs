// Prints the scene client's time for a frame at 60 Hz, of 32 and of 500 entities that all move and turn at 20 Hz.
// That is decoding, prediction, interpolation and a loop over what is shown, without the transport. It needs Go.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "gamewire-bench-"));
try {
  const program = join(folder, "frame-time.mjs");
  execFileSync(process.execPath, [here("../bundle.mjs"), here("frame-time.ts"), "node", program]);
  for (const entities of ["32", "500"]) {
    const input = execFileSync("go", ["run", ".", "-entities", entities], { cwd: here("../../../interop/internal/crowd"), maxBuffer: 1 << 28 });
    execFileSync(process.execPath, [program], { input, stdio: ["pipe", "inherit", "inherit"] });
  }
} finally {
  rmSync(folder, { recursive: true });
}
