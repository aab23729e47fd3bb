// Package replicate keeps each client's copy of a world in step with the
// server's, over a channel that may lose, repeat and reorder messages.
//
// A world is a set of entities. Each has an id and a fixed list of fields, and
// each field holds an unsigned code, such as package quantize makes. The list
// is given at run time, in a [Config].
//
// The server changes a [World] and commits it once a tick. For each client it
// has a [Sender], which encodes the newest tick as a delta against the newest
// that the client has acknowledged, or in full if the World no longer holds
// such a baseline. The client hands each message to its [Replica]. Nothing is
// ever resent: the next message makes good any loss. A message is applied whole
// or not at all, so a Replica only ever holds a state that the World committed.
//
// The package does no I/O and needs no particular transport. Once its buffers
// have grown to the size of the world, it allocates nothing.
//
// docs/replication.md in the repository gives the format.
package replicate
