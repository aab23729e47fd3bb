package replicate

import "cmp"

// A modelSync keeps one client's model in step with the newest that it may have. It
// sends a newer model's description a piece at a time, and uses that model only once
// every piece is acknowledged, so no loss can leave a message unreadable.
type modelSync struct {
	model *model // in use
	odd   bool   // flips with each new model

	next    *model // being sent, or nil
	lesson  []byte // its description
	learned int    // bytes of lesson that are acknowledged

	tag  uint64 // of the message with the piece after those, or 0
	size int    // of that piece
}

// restart is for a client that has only the plain model.
func (t *modelSync) restart(plain *model, parts *store) {
	plain.hold()
	parts.release(t.model)
	if t.next != nil {
		parts.release(t.next)
	}
	*t = modelSync{model: plain, lesson: t.lesson[:0]}
}

// advance begins a tick.
func (t *modelSync) advance(newest *model, parts *store, scratch *buffer) {
	t.lesson = reserve(t.lesson, parts.lessonRoom)
	if t.next != nil && t.learned == len(t.lesson) {
		parts.release(t.model)
		t.model, t.next, t.odd = t.next, nil, !t.odd
	}
	if t.next == nil && t.model != newest {
		newest.describe(scratch, t.model)
		t.next = newest.hold()
		t.lesson = scratch.drain(t.lesson[:0])
		t.learned = 0
	}
}

// newest returns the last model that the client has been offered.
func (t *modelSync) newest() *model { return cmp.Or(t.next, t.model) }

// piece returns up to most bytes that should be sent now.
func (t *modelSync) piece(most int) []byte {
	if t.next == nil || t.tag != 0 || len(t.lesson) > maxModel {
		return nil
	}
	return t.lesson[t.learned:min(t.learned+most, len(t.lesson))]
}

func (t *modelSync) ack(tag uint64) {
	if tag == t.tag {
		t.learned += t.size
	}
}

// forget says that a message will get no ack, or no other.
func (t *modelSync) forget(tag uint64) {
	if tag == t.tag {
		t.tag = 0
	}
}
