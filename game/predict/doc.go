// Package predict lets a player's own actions show at once, while the server
// keeps the last word.
//
// Its parts work alone or together:
//
//   - On the client a [Sender] says when to make an input, numbers it, and
//     repeats it until the server has it.
//   - On the server a [Buffer] for each client hands out those inputs once
//     each, in order, one a tick, and drops those that an outage has made too
//     old. Its [Ack] goes back with the player's state, and keeps the client
//     just far enough ahead.
//   - A [Predictor] applies each input on the client at once, and replays the
//     unacknowledged ones from the server's state when the two disagree.
//   - [Effects] lets sounds and flashes start at once, keeps a replay from
//     starting them again, and says later which really happened.
//
// Messages may be lost, repeated and reordered, so an unreliable channel suits
// them. The package does no I/O and reads no clock. Once its buffers have grown
// to the size of the inputs, it allocates only for errors.
//
// docs/latency.md in the repository is the guide, and docs/latency-format.md
// gives the messages.
package predict
