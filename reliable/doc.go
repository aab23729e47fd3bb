// Package reliable carries a game's messages over encrypted UDP, each with the
// reliability that it needs.
//
// An [Endpoint] is a socket and its connections. A game drives it from its
// tick: [Endpoint.Poll] yields what has happened, [Conn.Send] queues messages,
// and [Endpoint.Flush] sends them, one datagram a client where they fit.
// Acks, resends and keep-alives go on in the background, so a game may stop
// polling to load a level. A server with many rooms gives each a [Group] and
// a goroutine.
//
// Every message travels on a [Channel], whose [Mode] says what is promised
// about it. A lost packet delays only the channels that it carried.
//
// # Contracts
//
//   - Every [Conn], a failed connect too, ends with exactly one [Closed] event.
//   - Reliable modes deliver a message once. A message that could never be
//     delivered is refused by Send.
//   - Each accepted [Conn.SendTracked] gets exactly one receipt, before Closed.
//     [Delivered] means that the peer's Poll has yielded the message or will.
//     [Lost] is a verdict, and may be wrong.
//   - Everything that a peer can make us hold is bounded by [Config], and so is
//     the sum over peers. A sender that outruns its peer is slowed, and then
//     gets [ErrQueueFull].
//   - Send, Flush, Poll and the background work allocate nothing once warm,
//     for messages of up to 64 KiB.
//
// # Simulation
//
// On a socket of a virtual netsim network, an endpoint starts no goroutine and
// takes its time and its randomness from the network, so that a run repeats
// byte for byte from its seed. Calls that would block return [ErrVirtual].
package reliable
