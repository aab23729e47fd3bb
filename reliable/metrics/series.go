package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/gamewire/gamewire/reliable"
)

const namespace = "gamewire"

// A series is a metric that the endpoint keeps itself.
type series struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
	read func(stats) []sample
}

type stats = reliable.EndpointStats

type sample struct {
	value  uint64
	labels []string
}

func only(value uint64) []sample { return []sample{{value: value}} }

func where(label string, value uint64) sample { return sample{value, []string{label}} }

func endpointSeries() []series {
	desc := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(namespace+"_"+name, help, labels, nil)
	}
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	return []series{
		{desc("connections", "Connections that have not ended."), gauge,
			func(s stats) []sample { return only(uint64(s.Conns)) }},
		{desc("handshakes", "Handshakes that the server remembers."), gauge,
			func(s stats) []sample { return only(uint64(s.Handshakes)) }},
		{desc("refused_total", "Handshakes that the server refused."), counter,
			func(s stats) []sample { return only(s.Refused) }},
		{desc("limited_total", "Clients refused or closed for having more than their share.", "limit"), counter,
			func(s stats) []sample {
				return []sample{where("address", s.RefusedAddressLimit), where("user", s.ClosedUserLimit), where("memory", s.ClosedMemory)}
			}},
		{desc("memory_bytes", "Bytes that count against MaxMemory."), gauge,
			func(s stats) []sample { return only(uint64(s.Memory)) }},
		{desc("memory_slowed_total", "Messages and packets turned away to stay within MaxMemory."), counter,
			func(s stats) []sample { return only(s.SlowedMemory) }},
		{desc("bulk_limit_bytes_per_second", "What a full uplink or MaxBulkRate holds Bulk channels to; 0 if nothing does."), gauge,
			func(s stats) []sample { return only(uint64(s.BulkLimit)) }},
		{desc("packets_total", "Datagrams, handshakes and junk included.", "direction"), counter,
			func(s stats) []sample {
				return []sample{where("sent", s.PacketsSent), where("received", s.PacketsReceived)}
			}},
		{desc("bytes_total", "Bytes of UDP payload.", "direction"), counter,
			func(s stats) []sample {
				return []sample{where("sent", s.BytesSent), where("received", s.BytesReceived)}
			}},
		{desc("socket_errors_total", "Failed socket calls.", "call"), counter,
			func(s stats) []sample { return []sample{where("send", s.SendErrors), where("read", s.ReadErrors)} }},
		{desc("dropped_packets_total", "Received datagrams that were dropped.", "cause"), counter,
			func(s stats) []sample {
				return []sample{
					where("malformed", s.DroppedMalformed), where("unknown", s.DroppedUnknown), where("forged", s.DroppedForged),
					where("replayed", s.DroppedReplayed), where("overload", s.DroppedOverload),
				}
			}},
	}
}
