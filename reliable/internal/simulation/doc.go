// Package simulation holds only tests. From a seed they draw a server, its
// clients, a network and everything that goes wrong with them, and check each
// contract of package reliable through its public API. docs/testing.md lists
// the seeds that are known to fail.
//
// # What a seed draws
//
//   - 1 to 32 channels of any mode. Each side has its own settings and limits,
//     down to a window of one message. One side may lack a channel.
//   - Each endpoint's Config, tick rate and clock step. The limits on
//     connections, and sometimes MaxMemory, are low enough to be reached.
//   - Links with any impairment, which change during the run. In half of the
//     runs the path's MTU changes too, sometimes to less than 512 bytes.
//   - Outages, frozen processes, stalled groups, rebinds and closed endpoints.
//   - Sends, cancels, moves and closes: in a tick, inside Poll, before
//     Connected and after Closed. Sizes favour the edges of fragments and limits.
//
// # The stages of a run
//
//  1. The games play for 1 to 20 seconds, with faults.
//  2. The network heals, but narrow paths stay narrow. Every connection must
//     deliver what it owes, or end.
//  3. The games fall silent for 18 seconds, or 45 if a path's size is still unknown.
//  4. They play again, over links that lose a packet now and then.
//  5. One side sends only large unreliable messages, until one arrives.
//  6. A marker is sent on every channel, and must arrive.
//  7. Whatever is still open is closed.
//
// # Contracts
//
//   - Each message is intact, comes at most once, and keeps its mode's promise.
//   - Each tracked send gets exactly one receipt, before Closed. The peer's Poll
//     yields whatever is Delivered.
//   - A connection has at most one Connected, and exactly one Closed with nothing
//     after it. Joined comes first in a new group. Poll yields exactly what was
//     queued when it began.
//   - Send copies, Data lasts until the next Poll, and a shared buffer may be
//     overwritten at its receipt.
//   - A message that can never be delivered is refused with the right error.
//   - Close delivers every reliable message, or ends with ErrUndelivered.
//   - No connection ends with ErrViolation. ErrTimeout, ErrPathMTU and ErrMemory
//     each need a fault that explains them.
//   - No client is seated past a limit, or refused below one. An endpoint whose
//     game polls is never past MaxMemory for more than a second, and holds nothing
//     at the end. Queues and datagrams stay within the config.
//   - Idle connections send only keep-alives, and no endpoint keeps waking for nothing.
//   - Every tenth seed runs twice, with the same datagrams and events at the same times.
//
// # How long a connection may stand still
//
// From eight seconds after the network heals, a connection must make progress or
// end within a second and two probe timeouts. That is too short for a keep-alive
// to hide a stall. It gets more time in these cases:
//
//   - 3 s more if its path has dropped a datagram for its size.
//   - 9 s more instead if that datagram had 512 bytes or less, and both sides'
//     Timeout if a close is under way.
//   - 20 s more if either endpoint has run short of memory.
//   - A keep-alive and its Timeout, in place of the probe timeouts, if its peer is gone.
//
// # Crowds
//
// Every 33rd seed is a crowd: 2 to 10 players and 1 to 40 downloads on an uplink
// of 1 to 8 Mbit/s. It is measured for 4 s, from 3 s after the downloads start.
//
//   - 99% of the players' state arrives, no later than a full queue would make it.
//     They may also miss what one overflow drops before its senders can know.
//   - The downloads get half of what the players and the caps leave, and each
//     gets a quarter of their mean.
//   - No cap is exceeded by more than was in flight.
//   - No connection ends, and every reliable message arrives in order.
package simulation
