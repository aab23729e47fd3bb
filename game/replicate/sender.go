package replicate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// Unlimited is a budget that lets everything go.
const Unlimited = math.MaxInt

// A View is what one client may see. The zero value is nothing. Its slices are
// in ascending order without repeats, and may hold ids that do not exist. Encode
// neither changes nor keeps them.
type View struct {
	// IDs are the entities that the client sees, unless All shows it every one.
	IDs []uint64
	All bool

	// Owned are the entities whose Private fields it gets, while it sees them.
	Owned []uint64

	// Priority weighs an entity when the budget cannot take every change. What
	// is left out adds its weight to its claim each tick, so twice the weight
	// goes about twice as often. Weights are kept within 0.001..1000, so nothing
	// starves. Nil gives each 1. It must not call the World or its Senders.
	Priority func(id uint64) float64

	// Audience, unless nil, is other clients who see much the same. It saves CPU and memory.
	Audience *Audience
}

// A Message is one packet's worth of a tick. It decodes without the others.
type Message struct {
	Data []byte // the Sender's, until its next Encode

	// Tag is for the transport's receipt, and then for [Sender.Ack]. It means
	// nothing to any other Sender, and its top 16 bits are zero.
	Tag uint64
}

// Stats says what a Sender has encoded so far.
type Stats struct {
	Messages   uint64
	Bytes      uint64
	ModelBytes uint64 // the part of Bytes that kept the client's model up to date
	FullStates uint64 // entities sent without a baseline
	Deferred   uint64 // changes that had to wait, counted each tick
}

// A Sender encodes a World for one client. A client that reconnects needs a new
// Sender and a new Replica. The World does not track its Senders, so one that
// is no longer needed is simply dropped.
//
// A Sender belongs to the goroutine that uses its World.
type Sender struct {
	world   *World
	flights []*flight // oldest first
	round   uint64    // how many ticks have been encoded
	warmed  uint64    // the last round after which warm ran
	tick    uint64    // the last encoded
	acked   uint64    // the newest tick of which a message was acknowledged
	slots   slots

	data     []byte
	messages []Message
	lastTag  uint64 // of the last message
	stats    Stats

	edition    *edition // nil unless world is one
	modeler    *modeler // nil if Plain, and in a cohort
	lessons    modelSync
	maxMessage int
	chain      chain
	membership membership

	parcels, spareParcels []*parcel
	starved               bool // whether the last tick had no room for a piece of them
	pieces                map[*flight]piece

	// Where flights and messages begin, which saves a cache miss for each.
	firstFlights [spareFlights]*flight
	firstMessage [1]Message
}

// A Sender counts its tags from a random number below firstTags, so that a late
// receipt for another Sender on the same connection matches none. They are never sent.
const firstTags = 1 << 47

// NewSender returns a Sender for a client that has nothing yet. It may join at
// any tick. It must have the World's version of the schema; see [World.NewSenderAt].
func (w *World) NewSender() *Sender {
	w.joined = true
	w.clients++
	s := &Sender{
		world:      w,
		slots:      slots{most: w.layout.maxEntities},
		maxMessage: w.layout.maxMessage,
		lessons:    modelSync{model: w.plain.hold()},
		lastTag:    rand.Uint64N(firstTags),
		data:       make([]byte, 0, defaultMaxMessage),
	}
	s.flights = s.firstFlights[:0]
	s.messages = s.firstMessage[:0]
	if w.shared != nil {
		s.modeler = newModeler(w, w.plain)
	}
	return s
}

// SetMaxMessage takes the place of [Config.MaxMessage] for this client. Before each
// Encode, pass it the connection's FragmentSize, so that every message fits one
// datagram of the path as it is just now. A size below 64 counts as 64.
func (s *Sender) SetMaxMessage(size int) { s.maxMessage = max(size, minMaxMessage) }

// LiftMaxEntities lets this client's view have 1,048,576 entities, whatever [Config.MaxEntities]
// says. It is for a recording of the whole World, whose Replica has a bound of its own.
func (s *Sender) LiftMaxEntities() { s.slots.most = maxMaxEntities }

// Restart has the next Encode address a new Replica, as a new Sender's would. But the Sender keeps
// its model, and teaches it again at once. So a recording can have points to seek to, for few bytes.
func (s *Sender) Restart() {
	s.unwindChain()
	for len(s.flights) > 0 {
		s.forget(0)
	}
	s.dropParcelsAfter(0)
	s.slots.empty()
	s.lessons.restart(s.world.plain, s.world.store)
	s.chain = chain{flights: s.chain.flights}
	s.acked = 0
	s.starved = false
}

// Encode returns the messages that bring the client's view up to the World's
// tick. They are valid until the next Encode, and should be sent in order. Ticks
// may be skipped, to serve a client at a lower rate. There are no messages before
// the first Commit, for a tick that has been encoded, or without a budget.
//
// The messages take at most budget bytes in all, except that any budget above
// zero is enough for one entity, or one piece of a large one. Encode fails, and
// changes nothing, if the View is out of order, or with [ErrTooManyEntities].
func (s *Sender) Encode(v View, budget int) ([]Message, error) {
	w := s.world
	if s.edition != nil {
		s.edition.catchUp()
	}
	if err := s.check(&v); err != nil {
		return nil, err
	}
	if w.shared != nil && s.tick != w.tick {
		s.attend(&v)
	}
	if s.tick == w.tick || budget <= 0 {
		return nil, nil
	}
	s.tick = w.tick
	s.round++
	s.thin()
	if w.layout.chain {
		s.reviewChain()
	}
	s.lessons.advance(s.newestModel(&v), w.store, &w.encoder.w)
	s.slots.follow(w, &v)
	if w.layout.refs {
		w.encoder.mask(s, &v)
		defer w.encoder.unmask()
	}
	w.encoder.encode(s, &v, min(budget, math.MaxInt/16))
	return s.messages, nil
}

// check also gives a view of All its IDs.
func (s *Sender) check(v *View) error {
	if v.All {
		v.IDs = s.world.sortedIDs()
	} else if err := checkOrder(v.IDs); err != nil {
		return err
	}
	if err := checkOrder(v.Owned); err != nil {
		return err
	}
	if len(v.IDs) > s.slots.most {
		return s.world.layout.tooMany()
	}
	return nil
}

func checkOrder(ids []uint64) error {
	for i := 1; i < len(ids); i++ {
		if ids[i] <= ids[i-1] {
			return fmt.Errorf("replicate: a View has id %d after %d; sort its ids and drop repeats", ids[i], ids[i-1])
		}
	}
	return nil
}

// Ack says that the client's Replica has taken the message with that tag, or is
// sure to before any that is encoded from now on. Pass it the transport's delivery
// receipts if its channel never delivers an older message after a newer one, or
// else what the client reports as its [Replica.Tag].
//
// Acks may be lost, repeated and reordered. An unknown tag is ignored, such as one
// that is meant for the client's last Sender. A false ack harms only its own client.
func (s *Sender) Ack(tag uint64) {
	s.warm()
	i := slices.IndexFunc(s.flights, func(f *flight) bool { return f.tag == tag || f.replicaTag == tag })
	if i < 0 {
		s.ackChained(tag)
		return
	}
	f := s.flights[i]
	s.flights = slices.Delete(s.flights, i, i+1)
	s.chain.sawAck(f, s.round)
	s.warmNotes(f.notes)
	s.slots.ack(f.notes, f.tick)
	f.holds = false
	s.confirm(f)
}

// confirm ends a flight that the client has taken. Those of earlier ticks are lost.
func (s *Sender) confirm(f *flight) {
	if f.hasPiece {
		s.settle(f, arrived)
	}
	s.lessons.ack(f.tag)
	s.acked = max(s.acked, f.tick)
	s.recycle(f)
	for len(s.flights) > 0 && s.flights[0].tick < s.acked {
		s.forget(0)
		s.chain.lostAt = s.round
	}
}

func (s *Sender) needsLongHeader() bool { return s.acked == 0 || s.tick-s.acked > shortReach }

// Stats returns the Sender's totals.
func (s *Sender) Stats() Stats { return s.stats }
