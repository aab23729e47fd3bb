// Package fleet spreads a game's rooms over many servers, with NATS JetStream
// as the directory.
//
// [Open] starts an embedded NATS server, or connects to a cluster. Each game
// server announces itself under a lease and offers its rooms, as a [Server].
// An [Allocator], in the game's backend, reserves seats in those rooms by
// compare-and-swap. Each [Seat] holds an address, a key and a token, with which
// a client connects straight to the game server.
//
// Game traffic never passes through NATS, and nothing that a game server calls
// while it plays waits for NATS. While the directory is down, matches go on and
// tokens stay good; only new reservations fail.
//
// # Contracts
//
//   - A seat is held while its token is good or its player is connected. One
//     that is never taken expires, or can be cancelled.
//   - A token is issued only once the room's server knows of its seat.
//   - A user has at most MaxUserSeats seats, and waits for one room of a kind.
//   - A room never has more players than its capacity.
//   - A party gets seats in one room, or none.
//   - A request that is repeated, through any allocator, gets the same seats.
//   - A token admits its holder only to the room that it was issued for.
//   - A server that stops answering gets no more players.
//
// The package runs on the wall clock. The clocks of allocators and servers must
// agree to within a few seconds, as they must for any token.
package fleet
