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
// Package replicate may leave a player's state out of a message. With it, keep
// [Ack.Applied] in a private field of the player's entity, and reconcile with
// that. The Ack can then travel alone.
//
// In a room, give [Buffer.Next] the room's Tick.Due, and [Sender.SetPeriod] the
// period of each notice. Call Next on every tick in which the client makes
// inputs, or its window fills and it stops.
//
// After a move, the client acts for its old room for a round trip or a whole
// stall. Package scene handles that. Without it, choose one of these, and do not
// mix them:
//
//   - Keep the Sender, the Predictor and the Buffer from room to room, so that no
//     input is applied twice. Put the room's ID in each input and shot and in the
//     predicted state, and have both sides ignore an input for another room.
//   - Number the player's moves, and begin each message with that number. At each
//     move both sides start afresh, and ignore messages with an old number.
//
// Messages may be lost, repeated and reordered, so an unreliable channel suits
// them. The package does no I/O and reads no clock. Once its buffers have grown
// to the size of the inputs, it allocates only for errors.
//
// docs/latency.md in the repository is the guide, and docs/latency-format.md
// gives the messages.
package predict
