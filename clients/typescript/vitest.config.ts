import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // The limit is only for a test that hangs, however slow the machine.
  test: { testTimeout: 120_000 },
  // Generated schemas import the package by its name.
  resolve: { alias: { gamewire: fileURLToPath(new URL("src/index.ts", import.meta.url)) } },
});
