// Package rewind lets a server judge a shot against what the shooter saw.
//
// A client draws other players in the past. It sends a [Stamp] with each shot,
// saying which two ticks it was showing and how far between them. The server
// keeps a [History], checks the stamp against the client's latency, and
// rebuilds that [View]. It can then [Cast] a ray against spheres and boxes, or
// hand the view's entities to the game's own physics.
//
// Send a stamp inside an input, or on a reliable channel that is Urgent. In a
// room, give the History game time, as [History.Begin] describes. Otherwise every
// shot is [Capped] once an overload has lengthened the ticks.
//
// The package does no I/O and reads no clock. Once a History has grown to the
// size of the world, it allocates only for errors.
//
// docs/latency.md in the repository is the guide, and docs/latency-format.md
// gives the stamp's format.
package rewind
