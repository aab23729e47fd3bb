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
// The package does no I/O and needs no particular transport. Once its buffers have
// grown, it allocates nothing.
//
// In the repository, docs/replication.md is the manual and
// docs/replication-format.md gives the format.
package replicate
