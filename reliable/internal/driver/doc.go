// Package driver runs an endpoint: it moves datagrams between carriers and
// sessions, runs their timers, and hands their events to the game.
//
// A background loop does that on the process clock, with one goroutine that
// reads each carrier, one for timers, and one for key arithmetic while there is
// any. A virtual loop does it in a simulation's steps, with none. The game's own
// goroutines drive a connection too, when they send, flush and poll.
//
// # Locks
//
// A goroutine takes locks in this order, and never two of one rank:
//
//  1. acceptor.seating, while a handshake becomes a connection, or carriers.mu.
//  2. Conn.mu, which guards a session and its handshake.
//  3. acceptor.mu, which guards the handshake.Server.
//  4. Group.mu, the route.Table's lock, or background.mu.
//  5. The timer.Queue's lock.
//
// The congestion.Uplink has no rank. Sessions reach it through atomics, and its
// one lock is only ever tried, with nothing taken under it.
//
// Carriers are written, and Admit and the logger are called, with no lock held
// but that of rank 1, since they can be anyone's code. Timers fire with no lock held.
//
// Whatever may have given a session something to send releases its lock through
// Conn.finish, which does all that the session then needs.
package driver
