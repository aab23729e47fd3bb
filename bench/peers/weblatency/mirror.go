package main

import (
	"errors"
	"fmt"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"

	"github.com/gamewire/gamewire/netsim"
)

// Servers listen on nearAddress, and clients dial farAddress.
var (
	nearAddress = netip.MustParseAddr("10.0.0.1")
	farAddress  = netip.MustParseAddr("10.0.0.2")
)

const (
	deviceName = "mirror"
	maxPacket  = 1500

	// Where an IPv4 header has its addresses.
	sourceOffset      = 12
	destinationOffset = 16
	headerSize        = 20
)

// A mirror is a network device that sends each packet back through a simulated link, with its
// addresses swapped. That leaves the checksums right. It lasts as long as the process.
type mirror struct {
	device   *os.File
	from, to *netsim.Socket
}

func openMirror() (*mirror, error) {
	device, err := openDevice()
	if err != nil {
		return nil, fmt.Errorf("making a TUN device: %w", err)
	}
	network := netsim.NewRealTime(1)
	from, fromErr := network.Listen("10.1.0.1:1")
	to, toErr := network.Listen("10.1.0.2:1")
	if err := errors.Join(fromErr, toErr); err != nil {
		return nil, err
	}
	m := &mirror{device, from, to}
	go m.take()
	go m.giveBack()
	return m, nil
}

func openDevice() (*os.File, error) {
	tun, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	control, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(control)
	request, err := unix.NewIfreq(deviceName)
	if err != nil {
		return nil, err
	}
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	err = errors.Join(
		unix.IoctlIfreq(tun, unix.TUNSETIFF, request),
		request.SetInet4Addr(nearAddress.AsSlice()),
		unix.IoctlIfreq(control, unix.SIOCSIFADDR, request),
		request.SetInet4Addr(farAddress.AsSlice()),
		unix.IoctlIfreq(control, unix.SIOCSIFDSTADDR, request),
	)
	request.SetUint16(unix.IFF_UP)
	err = errors.Join(err, unix.IoctlIfreq(control, unix.SIOCSIFFLAGS, request))
	return os.NewFile(uintptr(tun), deviceName), err
}

func (m *mirror) set(link netsim.Link) error { return m.from.SetLinks(link, netsim.Link{}) }

func (m *mirror) take() {
	packet := make([]byte, maxPacket)
	for {
		n, err := m.device.Read(packet)
		if err != nil {
			return
		}
		if n >= headerSize && packet[0]>>4 == 4 {
			copy(packet[sourceOffset:], farAddress.AsSlice())
			copy(packet[destinationOffset:], nearAddress.AsSlice())
			_, _ = m.from.WriteTo(packet[:n], m.to.LocalAddr()) // a failure is one more loss
		}
	}
}

func (m *mirror) giveBack() {
	packet := make([]byte, maxPacket)
	for {
		n, _, err := m.to.ReadFrom(packet)
		if err != nil {
			return
		}
		_, _ = m.device.Write(packet[:n]) // a failure is one more loss
	}
}
