import { ConnectionError } from "../transport/errors.ts";
import { fetchOffer } from "./offer.ts";
import type { Listener, Socket } from "./socket.ts";

// Chromium keeps one unread datagram unless told otherwise. This many outlast a long frame in the middle of a download.
const mostUnread = 1024;
// Beyond so many writes that the browser has yet to take, data waits in the channels, where what is stale can be dropped.
const mostPending = 32;
// The browser drops a datagram that QUIC has held back for so many milliseconds.
const longestWait = 250;

/** Begins to open a WebTransport session. It asks for the server's offer each time, since certificates rotate. */
export function openWebTransport(address: URL, listener: Listener): Socket {
  const cancel = new AbortController();
  let attempts: WebTransport[] = [];
  let writer: WritableStreamDefaultWriter | undefined;
  let pending = 0;

  const fail = (error: unknown): void =>
    listener.closed(error instanceof ConnectionError ? error : new ConnectionError("unreachable", { reason: String(error) }));
  const written = (): void => {
    pending--;
  };

  async function carry(): Promise<string> {
    const { urls, options } = await fetchOffer(address, cancel.signal);
    cancel.signal.throwIfAborted();
    attempts = urls.map((url) => new WebTransport(url, options));
    const session = await firstReady(attempts);
    session.closed.catch(fail);
    // The limits' names changed in the standard, and browsers have one or both.
    const datagrams: WebTransportDatagramDuplexStream & { createWritable?(): WritableStream } = Object.assign(session.datagrams, {
      incomingMaxBufferedDatagrams: mostUnread,
      incomingHighWaterMark: mostUnread,
      outgoingMaxBufferedDatagrams: mostPending,
      outgoingHighWaterMark: mostPending,
      outgoingMaxAge: longestWait,
    });
    // Safari has only createWritable.
    writer = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
    const reader = datagrams.readable.getReader();
    listener.opened();
    for (let next; !(next = await reader.read()).done; ) {
      listener.received(next.value);
    }
    return "the WebTransport session closed";
  }

  carry().then(fail, fail);
  return {
    get busy() {
      return pending >= mostPending;
    },
    send(datagram) {
      // Acks are written even when it is busy, but not without bound.
      if (writer && pending < 8 * mostPending) {
        pending++;
        writer.write(datagram).then(written, written);
      }
    },
    close() {
      cancel.abort();
      // Closing drops what is unsent, which may be the close frame.
      setTimeout(() => attempts.forEach((attempt) => attempt.close()), pending > 0 ? longestWait : 0);
    },
  };
}

/** Resolves to the session that opens first, and closes the others. Firefox takes long to fail, so none waits for another. */
async function firstReady(attempts: WebTransport[]): Promise<WebTransport> {
  const opening = attempts.map((attempt) => Promise.race([attempt.ready, attempt.closed]).then(() => attempt));
  const first = await Promise.any(opening).catch(() => opening[0]);
  attempts.forEach((attempt) => attempt === first || attempt.close());
  return first;
}
