package worker

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gamewire/gamewire/bench/peers/internal/transport"
)

// Usage is what a process has consumed.
type Usage struct {
	At          time.Time
	CPU         time.Duration // user and system
	Wakeups     int64
	Allocations int64
	Goroutines  int
	Heap        int64 // bytes

	// RSS, in bytes, leaves out the pages of files. They are this program's code,
	// which holds every contender and the charts' fonts.
	RSS int64
}

func ownUsage() Usage {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var used unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &used) // fails only for a bad argument
	var size, resident, fileBacked int64
	_ = scanFile("/proc/self/statm", &size, &resident, &fileBacked)
	return Usage{
		At:          time.Now(),
		CPU:         time.Duration(used.Utime.Nano() + used.Stime.Nano()),
		Wakeups:     used.Nvcsw,
		Allocations: int64(memory.Mallocs) + transport.ForeignAllocations(),
		Goroutines:  runtime.NumGoroutine(),
		RSS:         (resident - fileBacked) * int64(os.Getpagesize()),
		Heap:        int64(memory.HeapAlloc),
	}
}

// Observe reads the process's CPU and wake-ups from outside, without waking it.
func (p *Process) Observe() (Usage, error) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.cmd.Process.Pid))
	if len(threads) == 0 {
		return Usage{}, fmt.Errorf("%s has ended, or the kernel keeps no schedstat", p.name)
	}
	u := Usage{At: time.Now()}
	for _, thread := range threads {
		var ran, waited, turns int64
		if err := scanFile(thread, &ran, &waited, &turns); err != nil {
			return u, err
		}
		u.CPU, u.Wakeups = u.CPU+time.Duration(ran), u.Wakeups+turns
	}
	return u, nil
}

func scanFile(path string, into ...any) error {
	text, err := os.ReadFile(path)
	if err == nil {
		_, err = fmt.Sscan(string(text), into...)
	}
	return err
}
