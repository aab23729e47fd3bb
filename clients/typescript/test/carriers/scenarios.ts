// What a game does with a real Go server, from Node or from a page. interop/transport_web_test.go is that server.
import { type Carrier, connect, ConnectionError, type ConnectOptions, type Link, type WebConnection } from "../../src/index.ts";

/** The server: it echoes channel 0, and answers a message on channel 1 with a download. */
export interface Server {
  address: string;
  /** The same server, under an origin that is not the page's. */
  foreignAddress: string;
  serverKey: string;
}

const uploadSize = 300_000;
const downloadSize = 2_000_000;

function need(holds: boolean, what: string): void {
  if (!holds) {
    throw new Error(`expected ${what}`);
  }
}

async function join(server: Server, options: ConnectOptions = {}, address = server.address): Promise<WebConnection> {
  return connect(address, {
    protocol: "echo/1",
    channels: [{ mode: "reliable-ordered" }, { mode: "reliable-ordered", bulk: true, maxMessage: downloadSize }],
    token: new Uint8Array(await (await fetch(`${server.address}/token`)).arrayBuffer()),
    timeout: 30_000,
    ...options,
  });
}

/** Hands each message to a function until it returns true. It uses no timer, so it works in a hidden tab. */
function receive(connection: WebConnection, take: (channel: number, data: Uint8Array) => boolean): Promise<void> {
  return new Promise((resolve, reject) => {
    connection.onevent = () => {
      for (let event; (event = connection.poll()); ) {
        if (event.type === "closed") {
          reject(event.error);
        } else if (event.type === "message" && take(event.channel, event.data)) {
          connection.onevent = undefined;
          resolve();
          return;
        }
      }
    };
  });
}

/** Sends numbers, and requires them back in order. */
async function echo(connection: WebConnection, count: number, flush = true): Promise<void> {
  for (let n = 0; n < count; n++) {
    need(connection.send(0, Uint8Array.of(n, n >> 8)) === "queued", "room to send");
  }
  if (flush) {
    connection.flush();
  }
  const got: number[] = [];
  await receive(connection, (_, data) => got.push(data[0] + 256 * data[1]) === count);
  need(got.every((number, n) => number === n), "the messages in order");
}

async function leave(connection: WebConnection): Promise<void> {
  connection.close(1, "done");
  const end = await receive(connection, () => false).catch((error: ConnectionError) => error);
  need(end?.code === "game" && !end.undelivered, `a clean close, not ${end}`);
}

async function codeOf(attempt: Promise<WebConnection>): Promise<string> {
  return attempt.then(
    () => "connected",
    (error) => (error instanceof ConnectionError ? error.code : String(error)),
  );
}

/** Echoes one message after another, until the connection is on a carrier. */
async function reach(connection: WebConnection, carrier: Carrier): Promise<void> {
  do {
    await echo(connection, 1);
  } while (connection.carrier !== carrier);
}

/** Exchanges 10,000 ordered messages, an upload and a download, by default at 100 ms RTT and 5% loss. */
export async function exchange(server: Server, carrier: Carrier, link: Link = { delay: 50, loss: 0.05 }): Promise<string> {
  const began = performance.now();
  const connection = await join(server, { carrier, serverKey: server.serverKey, link });
  await echo(connection, 10_000);
  const echoed = performance.now();
  connection.send(1, new Uint8Array(uploadSize));
  connection.flush();
  let uploaded = 0;
  const watch = setInterval(() => (uploaded ||= connection.receiving(1) ? performance.now() : 0), 10);
  let download: Uint8Array = new Uint8Array();
  await receive(connection, (_, data) => (download = data).length > 0);
  clearInterval(watch);
  need(download.length === downloadSize && download.every((byte, i) => byte === i % 251), "the download intact");
  need(connection.carrier === carrier, carrier);
  const { packetsLost } = connection.stats();
  need(carrier === "webtransport" || packetsLost === 0, `no loss, not ${packetsLost} packets`);
  const downloaded = performance.now();
  await leave(connection);
  return `messages ${Math.round(echoed - began)} ms, upload ${Math.round(uploaded - echoed)} ms, download ${Math.round(downloaded - uploaded)} ms`;
}

/** Returns the codes for a wrong key, token and protocol, and in a page for a wrong origin. */
export async function refusals(server: Server, carrier: Carrier): Promise<string> {
  const attempts = [
    join(server, { carrier, serverKey: `gw1-public-${"09".repeat(32)}` }),
    join(server, { carrier, token: new Uint8Array(120) }),
    join(server, { carrier, protocol: "echo/2" }),
    ...(globalThis.document ? [join(server, { carrier }, server.foreignAddress)] : []),
  ];
  return (await Promise.all(attempts.map(codeOf))).join(" ");
}

/** Replaces the socket while messages are in flight. */
export async function reconnect(server: Server, carrier: Carrier): Promise<string> {
  const connection = await join(server, { carrier, link: { delay: 20 } });
  for (let round = 0; round < 3; round++) {
    connection.reconnect();
    await echo(connection, 3000);
  }
  await leave(connection);
  return "ok";
}

/** Starts where UDP is dropped, and then follows it as it comes and goes. */
export async function fallback(server: Server): Promise<string> {
  await fetch("/udp?pass=false");
  const began = performance.now();
  const connection = await join(server);
  await echo(connection, 1);
  const playing = performance.now();
  need(connection.carrier === "websocket", "a WebSocket");
  connection.link = { delay: 5 };
  await fetch("/udp?pass=true");
  await reach(connection, "webtransport");
  await echo(connection, 100);
  await fetch("/udp?pass=false");
  const cut = performance.now();
  await reach(connection, "websocket");
  const moved = performance.now();
  await fetch("/udp?pass=true");
  await leave(connection);
  return `playing after ${Math.round(playing - began)} ms, and ${Math.round(moved - cut)} ms after UDP was cut`;
}

/** Leaves a hidden page's connection alone for longer than its timeout, and then has its timer flush messages. */
export async function hidden(server: Server): Promise<string> {
  need(document.hidden, "a hidden page");
  const connection = await join(server, { timeout: 10_000 });
  await new Promise((resolve) => setTimeout(resolve, 11_000));
  const began = performance.now();
  for (let round = 0; round < 3; round++) {
    await echo(connection, 1, false);
  }
  const each = Math.round((performance.now() - began) / 3);
  await leave(connection);
  return `an unflushed message is echoed in ${each} ms`;
}
