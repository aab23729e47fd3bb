package worker

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Env is set in a process that should call Main.
const Env = "GAMEWIRE_PEERS_WORKER"

// replyLimit bounds any one command.
const replyLimit = 3 * time.Minute

// A Process is a worker, as its parent sees it. Errors are sticky: after the
// first, Do returns zero and Err says why.
type Process struct {
	First Sample // taken before any client connected

	name     string
	cmd      *exec.Cmd
	requests *json.Encoder
	replies  *json.Decoder
	ended    chan struct{}
	kill     sync.Once
	err      error
}

// Cores returns two cores that this process may use, the same one if it has no other.
func Cores() (server, clients int, err error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return 0, 0, err
	}
	var cores []int
	for core := 0; len(cores) < min(2, allowed.Count()); core++ {
		if allowed.IsSet(core) {
			cores = append(cores, core)
		}
	}
	return cores[len(cores)-1], cores[0], nil
}

// Spawn starts a worker on one core.
func Spawn(spec Spec, core int) (*Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(cmp.Or(spec.Program, self))
	// The hub's sockets have no buffer for quic-go to enlarge.
	cmd.Env = append(os.Environ(), Env+"=1", "QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING=true")
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	p := &Process{name: spec.Contender, cmd: cmd, requests: json.NewEncoder(in), replies: json.NewDecoder(out), ended: make(chan struct{})}
	started := make(chan error)
	go p.supervise(core, started)
	if err := <-started; err != nil {
		return nil, err
	}
	if p.First = p.ask(spec); p.err != nil {
		p.Kill()
		return nil, p.err
	}
	return p, nil
}

// supervise gives the child a thread of its own to come from. The child
// inherits that thread's core, and is killed when that thread ends.
func (p *Process) supervise(core int, started chan<- error) {
	runtime.LockOSThread()
	var set, previous unix.CPUSet
	set.Set(core)
	err := errors.Join(unix.SchedGetaffinity(0, &previous), unix.SchedSetaffinity(0, &set))
	if err == nil {
		err = p.cmd.Start()
		_ = unix.SchedSetaffinity(0, &previous) // this may be the main thread, which stays
	}
	if started <- err; err == nil {
		<-p.ended
	}
}

// Do runs a command and waits for its reply.
func (p *Process) Do(op Op) Sample { return p.ask(op) }

func (p *Process) ask(request any) (reply Sample) {
	if p.err != nil {
		return reply
	}
	watchdog := time.AfterFunc(replyLimit, func() { p.signal(syscall.SIGKILL) })
	err := errors.Join(p.requests.Encode(request), p.replies.Decode(&reply))
	switch {
	case !watchdog.Stop():
		err = fmt.Errorf("no reply in %v", replyLimit)
	case reply.Err != "":
		err = errors.New(reply.Err)
	}
	if err != nil {
		p.err = fmt.Errorf("%s: %v: %w", p.name, request, err)
	}
	return reply
}

// Err returns the first failure.
func (p *Process) Err() error { return p.err }

// Pause freezes the process, so that its timers cost the others nothing.
func (p *Process) Pause() { p.signal(syscall.SIGSTOP) }

// Resume undoes Pause.
func (p *Process) Resume() { p.signal(syscall.SIGCONT) }

// Kill ends the process. It may be called again, and during Do.
func (p *Process) Kill() {
	p.kill.Do(func() {
		p.signal(syscall.SIGKILL)
		_ = p.cmd.Wait() // reports the signal
		close(p.ended)
	})
}

// signal ignores a process that has gone, which the next Do reports.
func (p *Process) signal(s syscall.Signal) { _ = p.cmd.Process.Signal(s) }
