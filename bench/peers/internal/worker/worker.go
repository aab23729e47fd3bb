// Package worker runs one side of a measurement in a process of its own,
// pinned to a core. The parent sends it a Spec and then Ops, as JSON on
// standard input, and each gets a Sample in reply.
package worker

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/gamewire/gamewire/bench/peers/internal/transport"
)

// A Role is what a worker does.
type Role int

// The roles: each server, and then its clients.
const (
	RoomServer Role = iota
	RoomClients
	StreamServer
	StreamClient
)

// Clients returns the role that talks to a server's.
func (r Role) Clients() Role { return r + 1 }

// A Spec describes a worker.
type Spec struct {
	Role      Role
	Contender string
	Program   string           // another build of this program to run, if not this one
	Target    transport.Target // of the server, for clients
	Profile   string           // a file for a CPU profile, from the first Start, or from Connect if AtOnce, to Finish

	Clients   int
	InputHz   int
	StateHz   int  // zero means that rooms do not tick
	Bursts    bool // a room's worth of clients send back to back, not evenly spread
	AtOnce    bool // all clients connect together, not a few at a time
	TimeFlush bool

	Bulk bool // a stream downloads, instead of echoing
}

// An Op is a command to a worker.
type Op string

// The commands.
const (
	Connect Op = "connect" // return once every client is in
	Start   Op = "start"   // begin sending; a stream's client returns when its round is over
	Share   Op = "share"   // send the map to the first room
	Stop    Op = "stop"
	Collect Op = "collect" // while stopped, count what has arrived
	Look    Op = "look"    // only sample
	Finish  Op = "finish"  // end the profile, and collect garbage
)

// A Sample is a worker's state. Its counts only grow.
type Sample struct {
	Err    string
	Target transport.Target
	Usage

	Sent, Received, Maps      int64
	Late                      int64 // inputs that the generator was too busy to send on time
	DatagramsIn, DatagramsOut int64

	// Timings are those taken since the last Start: of each Flush, in reply to
	// Stop, or of each echo, or of a download of Received bytes.
	Timings []time.Duration
}

type role interface {
	do(Op) (Sample, error)
}

// Main runs a worker until its input ends.
func Main(in io.Reader, out io.Writer) error {
	requests, replies := json.NewDecoder(in), json.NewEncoder(out)
	var spec Spec
	if err := requests.Decode(&spec); err != nil {
		return err
	}
	r, err := newRole(spec)
	for op := Look; ; {
		var sample Sample
		if err == nil {
			err = spec.profile(op)
		}
		if err == nil {
			sample, err = r.do(op)
		}
		if err != nil {
			return replies.Encode(Sample{Err: err.Error()})
		}
		sample.Usage = ownUsage()
		if err := replies.Encode(sample); err != nil {
			return err
		}
		if requests.Decode(&op) != nil {
			return nil // the parent has gone
		}
	}
}

func newRole(spec Spec) (role, error) {
	game, stream := transport.Games[spec.Contender], transport.Streams[spec.Contender]
	switch {
	case spec.Role == RoomServer && game != nil:
		return newRooms(game, spec)
	case spec.Role == RoomClients && game != nil:
		return newCrowd(game, spec)
	case spec.Role == StreamServer && stream != nil:
		return newStreamServer(stream, spec)
	case spec.Role == StreamClient && stream != nil:
		return &streamClient{spec: spec, stream: stream}, nil
	}
	return nil, fmt.Errorf("contender %q has no role %d", spec.Contender, spec.Role)
}

func (s *Spec) profile(op Op) error {
	switch {
	case op == Finish:
		pprof.StopCPUProfile()
		runtime.GC()
	case s.Profile != "" && (op == Start || op == Connect && s.AtOnce):
		file, err := os.Create(s.Profile)
		if err != nil {
			return err
		}
		s.Profile = ""
		return pprof.StartCPUProfile(file)
	}
	return nil
}
