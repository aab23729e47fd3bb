// Package lockstep runs one deterministic simulation on every player's machine,
// and sends only their commands.
//
// Each player has a [Session]. Commands given to [Session.Submit] are sent to
// the others, and [Session.Update] steps the [Game] through each turn when its
// time has come and everyone's commands are in. If they are not, the game waits
// and [Session.Stall] names who is late; or, with [Config.Rollback], it runs on
// a guess and is corrected.
//
// A session has no socket, clock or goroutine. It needs a reliable, ordered
// stream of messages to each other player, or one to a [Relay].
//
// When players leave, even several at once, those who remain agree on each one's
// last turn, unless they are outnumbered by those that they have lost touch with.
// Every turn's checksum is compared, and a [Desync] names the first
// turn that differed, the calls made on the shared [Rand], and the objects.
//
// Players are trusted to fail only by stopping. One that lies cannot make a
// session panic or grow, but can spoil the match. docs/lockstep.md in the
// repository is the guide, and docs/lockstep-format.md has the wire format.
package lockstep
