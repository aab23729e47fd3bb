package replay

import (
	"fmt"
	"runtime/metrics"
)

// maxMemory bounds what the server and all clients hold, in this one process.
// The garbage collector takes up to as much again.
const maxMemory = 2 << 30

// What both ends hold for an entity in one client's view, as measured.
const (
	bytesPerEntity = 400
	bytesPerState  = 100 // that may yet be a baseline
	bytesPerField  = 16  // of such a state

	// spareStates are kept beyond those of one round trip.
	spareStates = 8
)

const memoryAdvice = "use fewer --clients, --columns or entities, or a shorter round trip"

// checkMemory refuses a run that would outgrow maxMemory, before it starts.
func (o *Options) checkMemory(s *Scene) error {
	states := min(float64(s.Ticks()), o.roundTrip().Seconds()*o.Hz+spareStates, maxHistory)
	perEntity := bytesPerEntity + states*float64(bytesPerState+bytesPerField*len(s.fields))
	entities := s.mostEntities()
	if need := perEntity * float64(entities) * float64(o.Clients); need > maxMemory {
		return fmt.Errorf("%d entities for each of %d clients need about %.1f GiB, which exceeds the memory limit of %d GiB; %s",
			entities, o.Clients, need/(1<<30), maxMemory>>30, memoryAdvice)
	}
	return nil
}

// A memoryWatch catches the growth that checkMemory cannot foresee, as when
// entities come and go faster than the link can tell of them.
type memoryWatch struct {
	start uint64 // live bytes before the run
	limit uint64
}

func (w memoryWatch) check() error {
	if liveBytes() > w.start+w.limit {
		return fmt.Errorf("the run has outgrown the memory limit of %g GiB; %s", float64(w.limit)/(1<<30), memoryAdvice)
	}
	return nil
}

// liveBytes is the size of the heap after the last garbage collection.
func liveBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
