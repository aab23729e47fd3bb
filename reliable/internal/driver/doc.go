// Package driver runs an endpoint: it moves datagrams between carriers and
// sessions, runs their timers, and hands their events to the game.
//
// A background loop does that on the process clock. At rest it has one goroutine
// that reads each carrier and one for timers. Under load each calls in helpers, up
// to GOMAXPROCS, and key arithmetic takes up to half as many; all of those end
// when their work does. A virtual loop runs in a simulation's steps, with no
// goroutine. The game's own goroutines drive a connection too, when they send,
// flush and poll.
//
// All readers of a carrier share its one socket. With SO_REUSEPORT the port would
// not be exclusive, a caller's socket would not work, and it would matter which
// address a packet comes from.
//
// # Locks
//
// A goroutine takes locks in this order, and never two of one rank:
//
//  1. acceptor.deciding, while a client is put to Admit.
//  2. acceptor.seating, while a handshake becomes a connection, or carriers.mu.
//  3. Conn.mu, which guards a session and its handshake.
//  4. acceptor.mu, which guards the handshake.Server.
//  5. Group.mu, the route.Table's lock, jobQueue.mu or crew.mu.
//  6. One of the timer.Queue's locks, or those of a wire.Socket.
//
// Group.listAll goes against that order, and so only tries each Conn.mu.
//
// A packet takes no lock but its connection's. The others are taken at most once
// for a batch, or when a connection begins, moves or ends, or its deadline advances.
//
// The congestion.Uplink has no rank. Sessions reach it through atomics, and its
// one lock is only ever tried, with nothing taken under it.
//
// Carriers are written, and Admit and the logger are called, with no lock held
// but those of ranks 1 and 2, since they can be anyone's code. Timers fire with no lock held.
//
// Whatever may have given a session something to send releases its lock through
// Conn.finish, which does all that the session then needs.
package driver
