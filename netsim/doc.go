// Package netsim simulates the network between UDP sockets: delay, jitter,
// loss, reordering, duplication, corruption, bottlenecks, outages and NATs.
//
// Every [Socket] hangs off the middle of a [Network] by two links, one each
// way. A packet crosses the sender's outbound [Link] and then the receiver's
// inbound one, which it shares with every other sender:
//
//	sender -> filter -> out link -> (address lookup) -> in link -> receive buffer
//
// There are three ways to run it:
//
//   - [New] makes a network on a virtual clock, which moves only in
//     [Network.Advance]. It has no goroutines, allocates nothing per packet
//     once warm, and repeats a run exactly from its seed.
//   - [NewRealTime] makes one on the process clock, for code that blocks in
//     ReadFrom and sets timers. It also runs under testing/synctest.
//   - [Wrap] puts two links around a real socket.
//
// # Driving a protocol from the virtual clock
//
// A transport need not import this package to run on the virtual clock. It
// looks for these methods on the net.PacketConn it is given and, if Virtual
// reports true, starts no goroutine and does its work in the step function:
//
//	interface {
//		Virtual() bool
//		Now() time.Time
//		Rand() io.Reader
//		Receive(buf []byte) (n int, from netip.AddrPort, at time.Time, ok bool)
//		WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error)
//		OnStep(step func())
//		StepAt(t time.Time)
//		Err() error
//	}
//
// A [Wrapped] socket never satisfies that interface, so seeded randomness
// cannot reach a real network.
package netsim
