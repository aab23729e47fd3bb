package netsim

// A preset is a name for some link text.
type preset struct {
	name, settings string
}

// presets are round numbers chosen to illustrate a kind of connection. They are
// not measurements; a Trace is.
func presets() []preset {
	return []preset{
		{"perfect", ""},
		{"lan", "rtt=1ms,rate=1gbit,queue=10ms"},
		{"broadband", "rtt=20ms,jitter=1ms,loss=0.1%,down.rate=100mbit,up.rate=20mbit,queue=50ms"},
		{"wifi", "rtt=30ms,jitter=8ms,loss=1%,burst=2,rate=30mbit,queue=100ms"},
		{"lte", "rtt=70ms,jitter=10ms,loss=0.5%,burst=2,down.rate=20mbit,up.rate=5mbit,queue=200ms"},
		{"3g", "rtt=200ms,jitter=30ms,loss=2%,burst=3,down.rate=2mbit,up.rate=500kbit,queue=500ms"},
		{"satellite", "rtt=600ms,jitter=10ms,loss=1%,down.rate=20mbit,up.rate=3mbit,queue=300ms"},
		{"terrible", "rtt=300ms,jitter=50ms,loss=15%,burst=3,duplicate=2%,reorder=5%,corrupt=1%,rate=1mbit,queue=300ms"},
	}
}

// Presets returns the names of the presets that [ParseLinks] knows. Their
// figures are illustrative, not measured.
func Presets() []string {
	var names []string
	for _, p := range presets() {
		names = append(names, p.name)
	}
	return names
}
