//go:build enet

package transport

/*
#cgo LDFLAGS: -lenet
#include <enet/enet.h>

static long allocations;

static void *counted_malloc(size_t size) {
	__atomic_fetch_add(&allocations, 1, __ATOMIC_RELAXED);
	return malloc(size);
}

static long allocated(void) { return __atomic_load_n(&allocations, __ATOMIC_RELAXED); }

static int initialize(void) {
	ENetCallbacks callbacks = {counted_malloc, free, NULL};
	return enet_initialize_with_callbacks(ENET_VERSION, &callbacks);
}

// service sends and receives all that it can. Asked for an event,
// enet_host_service would visit every peer again for each datagram.
static void service(ENetHost *host) {
	enum { most_a_call = 256 };
	enet_uint32 before;
	do {
		before = host->totalReceivedPackets;
		enet_host_service(host, NULL, 0);
	} while (host->totalReceivedPackets - before >= most_a_call);
}

// next_event frees the last event's packet, and takes another.
static int next_event(ENetHost *host, ENetEvent *event) {
	if (event->packet) enet_packet_destroy(event->packet);
	return enet_host_check_events(host, event);
}

// multicast shares one packet among the peers.
static void multicast(ENetPeer **peers, int n, void *data, size_t size, enet_uint32 flags) {
	ENetPacket *packet = enet_packet_create(data, size, flags);
	for (int i = 0; i < n; i++) enet_peer_send(peers[i], 0, packet);
	if (packet->referenceCount == 0) enet_packet_destroy(packet);
}
*/
import "C"

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"sync"
	"time"
	"unsafe"
)

// HaveENet reports whether the enet build tag was given.
const HaveENet = true

// ForeignAllocations counts the allocations that Go's runtime does not see.
func ForeignAllocations() int64 { return int64(C.allocated()) }

var initializeENet = sync.OnceValue(func() bool { return C.initialize() == 0 })

type enetPeer = *C.ENetPeer

// An enetHost is an ENet socket, whose methods need its lock held.
type enetHost struct {
	sync.Mutex
	host  *C.ENetHost
	event *C.ENetEvent
	flags C.enet_uint32

	onConnect func(enetPeer)
	onMessage func(enetPeer, []byte)
}

func enetAddress(a netip.AddrPort) *C.ENetAddress {
	return &C.ENetAddress{host: C.enet_uint32(binary.NativeEndian.Uint32(a.Addr().AsSlice())), port: C.enet_uint16(a.Port())}
}

func (e enet) newHost(peers int) (*enetHost, error) {
	if !initializeENet() {
		return nil, errors.New("enet: cannot initialize")
	}
	host := C.enet_host_create(enetAddress(netip.MustParseAddrPort("127.0.0.1:0")), C.size_t(peers), 1, 0, 0)
	if host == nil {
		return nil, errors.New("enet: cannot create a host; it takes at most 4,095 peers")
	}
	C.enet_socket_set_option(host.socket, C.ENET_SOCKOPT_RCVBUF, socketBuffer)
	C.enet_socket_set_option(host.socket, C.ENET_SOCKOPT_SNDBUF, socketBuffer)
	h := &enetHost{host: host, event: (*C.ENetEvent)(C.calloc(1, C.sizeof_ENetEvent))}
	if e.reliable {
		h.flags = C.ENET_PACKET_FLAG_RELIABLE
	}
	return h, nil
}

func (h *enetHost) fd() int { return int(h.host.socket) }

func (h *enetHost) target() Target {
	return Target{Addr: netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), uint16(h.host.address.port))}
}

func (h *enetHost) connect(server Target) {
	C.enet_host_connect(h.host, enetAddress(server.Addr), 1, 0)
	h.flush()
}

// index numbers a host's peers from zero.
func (*enetHost) index(p enetPeer) int { return int(p.incomingPeerID) }

func (h *enetHost) service() {
	C.service(h.host)
	for C.next_event(h.host, h.event) > 0 {
		switch peer := h.event.peer; h.event._type {
		case C.ENET_EVENT_TYPE_CONNECT:
			limit := C.enet_uint32(patience / time.Millisecond)
			C.enet_peer_timeout(peer, 0, limit, limit)
			peer.packetThrottleDeceleration = 0
			h.onConnect(peer)
		case C.ENET_EVENT_TYPE_RECEIVE:
			h.onMessage(peer, unsafe.Slice((*byte)(h.event.packet.data), h.event.packet.dataLength))
		}
	}
}

func (h *enetHost) send(peers []enetPeer, data []byte) {
	C.multicast(&peers[0], C.int(len(peers)), unsafe.Pointer(&data[0]), C.size_t(len(data)), h.flags)
}

func (h *enetHost) flush() { C.enet_host_flush(h.host) }

// takeCounts returns the datagrams received and sent since it was last called.
func (h *enetHost) takeCounts() (in, out int64) {
	in, out = int64(h.host.totalReceivedPackets), int64(h.host.totalSentPackets)
	h.host.totalReceivedPackets, h.host.totalSentPackets = 0, 0
	return in, out
}

func (h *enetHost) destroy() {
	C.enet_host_destroy(h.host)
	C.free(unsafe.Pointer(h.event))
}
