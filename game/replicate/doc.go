// Package replicate keeps each client's copy of a world in step with the
// server's, over a channel that may lose, repeat and reorder messages.
//
// A world is a set of entities. Each has an id and a kind, which is a list of
// fields. Each field holds an unsigned code, such as package quantize makes, or a
// [List] of items that have fields of their own.
// Kinds are types that gamewire gen has compiled, or a layout given at run time.
//
// The server changes a [World] and commits it once a tick. For each client it has
// a [Sender], which is given the client's [View] and a budget of bytes, and codes
// each entity that changed against states that the client has acknowledged. The
// client hands each message to its [Replica]. Nothing is resent as it was: the
// next tick makes good any loss. A Replica only ever holds entity states that the
// World had, and knows at which tick it had them.
//
// A World learns as it runs which fields predict which, and how far off those
// predictions are, and teaches that to its clients within their messages.
// [Config.Plain] turns this off.
//
// A model predicts a field's change as a weighted sum of up to four features: how
// a field moved before, how an earlier field has just moved, another field taken
// as its velocity, and time. By trial it finds rotations and their angular
// velocities, angles that wrap, floats that are best predicted by value, and
// ticks of uneven length. Huffman codes carry each prediction's error, and which
// fields changed. Clients that share a model, and whose baselines of an entity
// are equally old, get the same bits, which are coded once.
//
// A World keeps an old state only while some client needs it, so a client's cost
// follows its view and not the size of the world. A server can make a Replica
// hold History+2 states of MaxEntities entities at up to 16 bytes a field, a model
// with spare parts for a few more, and 1 MiB of the next model. Lists can take four
// times MaxListBytes with their copies and spare room, besides scratch space for
// the largest entity.
//
// The package does no I/O and needs no particular transport. Once its buffers have
// grown, it allocates nothing.
//
// In the repository, docs/replication.md is the manual and
// docs/replication-format.md gives the format.
package replicate
