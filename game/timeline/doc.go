// Package timeline tells a client what time it is on the server, and what to
// draw while the next snapshot is on its way.
//
// Its parts work alone or together:
//
//   - A [Clock] estimates the server's clock and tick from round trips, which
//     the server's [Beacon] answers.
//   - A [Playout] chooses a moment in the recent past for which snapshots have
//     arrived, and a [Track] interpolates one entity at that moment.
//   - A [Reckoner] shows an entity in the present instead, by dead reckoning.
//   - A [Smoother] hides the jump when a guess proves wrong, in the way that
//     its [Policy] picks.
//
// A moment is a float64 count of ticks: 7.25 is a quarter of the way from tick
// 7 to tick 8. Ticks stay below 2^40. Vectors are [3]float32, with a zero for
// the axis that a flat game lacks, and velocities are per second.
//
// With package replicate, add each entity to its Track at its own State.Tick.
//
// A room under load lengthens its period. Give the period of each room.Notice
// to [Clock.SetPeriod] and [Playout.SetPeriod], but only once snapshots come
// from the room that the notice names. Velocities are per second of the wall
// clock, so divide the game's by the notice's Dilation for a Reckoner. On the
// server, give [Beacon.Tick] the room's Tick.Due. A ping can arrive before a
// room's first tick; drop it when [Beacon.Answer] fails.
//
// Each room counts its own ticks, so begin each snapshot and pong with the
// room's ID, and send snapshots on a sequenced channel. When their room changes,
// Reset the Clock, the Playout and every Track, and ignore other rooms' pongs.
//
// The package does no I/O and reads no clock. It allocates only in
// constructors and for errors.
//
// docs/latency.md in the repository helps to choose among the techniques, and
// docs/latency-format.md gives the messages.
package timeline
