// Package compress shrinks large payloads, such as maps, replays and JSON.
// Small bit-packed messages have little left to remove: send those as they are.
//
// A payload never grows by more than one byte, because one that does not
// shrink is stored. A compressed payload states its size, so one above the
// receiver's limit is refused before any work is done.
//
// Payloads carry no checksum; package reliable authenticates all that it
// delivers. Do not compress a secret together with text that a player chooses:
// the size of the result shows how alike they are, even under encryption.
package compress
