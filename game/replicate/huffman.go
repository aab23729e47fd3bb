package replicate

import (
	"cmp"
	"slices"
)

// A builder makes Huffman codes from counts of symbols. Its slices are scratch.
type builder struct {
	store *store
	codes []code
	nodes []node
	size  int // of the last draft's alphabet
}

type node struct {
	weight int
	code   int // of a leaf
	up     int // its parent, and later its depth
}

// cost returns the bits that a table takes for symbols with these counts.
func (t *table) cost(counts []int) (bits int) {
	for symbol, count := range counts {
		if count > 0 {
			_, n := t.lookup(symbol, len(counts))
			bits += count * n
		}
	}
	return bits
}

// draft finds the best code for counts. It returns the bits that they would take
// with the table's description, or false if no symbol deserves a code.
func (b *builder) draft(counts []int) (bits int, ok bool) {
	b.codes = append(b.codes[:0], code{symbol: escape})
	b.size = len(counts)
	escapes := 0
	for symbol, count := range counts {
		if count > 1 && len(b.codes) <= maxCodes {
			b.codes = append(b.codes, code{symbol: int32(symbol)})
		} else {
			escapes += count
		}
	}
	if len(b.codes) == 1 {
		return 0, false
	}
	count := func(c code) int {
		if c.symbol == escape {
			return escapes
		}
		return counts[c.symbol]
	}
	for floor := 1; ; floor *= 4 { // raising the rare symbols shortens the longest code
		b.nodes = b.nodes[:0]
		for i, c := range b.codes {
			b.nodes = append(b.nodes, node{weight: max(count(c), floor), code: i})
		}
		if b.assignLengths() {
			break
		}
	}
	bits = describedBits(b.codes) + escapes*indexBits(len(counts))
	for _, c := range b.codes {
		bits += count(c) * int(c.length)
	}
	return bits, true
}

// assignLengths builds a tree over the nodes, and reports whether it is shallow
// enough. Leaves and joins each come in order of weight, so two queues do.
func (b *builder) assignLengths() bool {
	slices.SortFunc(b.nodes, func(x, y node) int { return cmp.Or(cmp.Compare(x.weight, y.weight), x.code-y.code) })
	leaves := len(b.nodes)
	for leaf, join := 0, leaves; len(b.nodes) < 2*leaves-1; {
		var parent node
		for range 2 {
			next := &join
			if leaf < leaves && (join == len(b.nodes) || b.nodes[leaf].weight <= b.nodes[join].weight) {
				next = &leaf
			}
			parent.weight += b.nodes[*next].weight
			b.nodes[*next].up = len(b.nodes)
			*next++
		}
		b.nodes = append(b.nodes, parent)
	}
	for i := len(b.nodes) - 2; i >= 0; i-- {
		n := &b.nodes[i]
		if n.up = b.nodes[n.up].up + 1; n.up > maxLength {
			return false
		}
		if i < leaves {
			b.codes[n.code].length = uint8(n.up)
		}
	}
	return true
}

// table returns the code of the last draft.
func (b *builder) table() *table { return b.store.table(b.codes, b.size) }

// improve returns a better table for counts than old, or else old.
func (b *builder) improve(old *table, counts []int) *table {
	if bits, ok := b.draft(counts); ok && worthwhile(bits, old.cost(counts)) {
		return b.table()
	}
	return old
}

// worthwhile reports whether to replace a part of the model. The margin stops the
// noise of sampling from changing the model of a game that has not changed.
func worthwhile(bits, old int) bool { return bits+old/64+16 < old }
