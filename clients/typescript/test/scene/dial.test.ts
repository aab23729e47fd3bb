import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { connect } from "../../src/carriers/connect.ts";
import { dial } from "../../src/scene/dial.ts";
import { ConnectionError } from "../../src/transport/errors.ts";
import { schema } from "./depot/gamewire_gen.ts";
import { ScriptedConnection } from "./scripted.ts";

vi.mock("../../src/carriers/connect.ts");

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test.each([true, false])("no timer outlasts a server's shutdown, where the game having handlers is %s", async (hasHandlers) => {
  const connection = Object.assign(new ScriptedConnection(), { onevent() {} });
  vi.mocked(connect).mockResolvedValue(connection as never);
  const client = await dial("http://localhost", schema);
  if (hasHandlers) {
    client.onEnd(() => {});
  }
  connection.onevent();
  expect(vi.getTimerCount()).toBe(1);

  connection.time = 1000;
  connection.state = "closed";
  connection.events.push({ type: "closed", at: connection.time, error: new ConnectionError("shutdown") });
  connection.onevent();
  vi.advanceTimersByTime(1000);
  expect(vi.getTimerCount()).toBe(0);
  expect([client.update(), client.error]).toMatchObject([false, { code: "shutdown" }]);
});
