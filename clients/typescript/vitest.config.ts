import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

// Generated schemas import the package by its name.
export default defineConfig({
  resolve: { alias: { gamewire: fileURLToPath(new URL("src/index.ts", import.meta.url)) } },
});
