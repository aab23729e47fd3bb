// Package scene is a whole networked game: the other packages of game, joined once.
//
// On the server a [Scene] holds plain structs, which the game changes in place, and
// a [Seat] for each player. On the client a [Client] says what to draw: its own
// entities predicted, the others interpolated, and each event at its moment. The
// schema says what the entities, inputs and messages are.
//
// [Serve] runs a game of one room. A [Server] runs many, on a real socket or on a
// simulated network, and [Room] makes a scene for a room.Host of your own.
//
// Config.Demo records a match, and [OpenDemo] returns a Client that plays it back.
//
// docs/guide.md builds a game step by step, docs/scene.md is the reference, and
// docs/scene-format.md has the bytes.
package scene
