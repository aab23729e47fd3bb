package replay

import "time"

// A Result is what a run measured, from its first tick on. A figure is a mean
// over the clients unless it says otherwise. The JSON keys are those of
// gamewire replay --json.
type Result struct {
	Ticks           int     `json:"ticks"`
	TicksDecoded    int     `json:"ticks_decoded"` // by the first client
	Mismatches      int     `json:"mismatches"`    // of all clients together
	Clients         int     `json:"clients"`
	Hz              float64 `json:"hz"`
	EntitiesPerTick float64 `json:"entities_per_tick"`

	StateBytesPerTick float64 `json:"state_bytes_per_tick"` // all that replication sends a client
	ModelBytesPerTick float64 `json:"model_bytes_per_tick"` // the part of that which describes models
	WireBytesPerTick  float64 `json:"wire_bytes_per_tick"`  // UDP payload to a client
	RTTMillis         float64 `json:"rtt_ms"`
	Loss              float64 `json:"loss"`           // of the server's packets, from 0 to 1
	LongestGapMillis  float64 `json:"longest_gap_ms"` // without a new state, at the worst client
	WaitMillis        float64 `json:"wait_ms"`        // of a decoded state, beyond the link's delay
	ReceivedKbps      float64 `json:"received_kbps"`  // UDP payload that reached a client, over the time that took

	Columns []ColumnCost `json:"columns"`

	Source        string   `json:"-"`
	UDP           bool     `json:"-"`
	TooSlow       bool     `json:"-"` // the link did not keep up with the state
	StartUpTicks  int      `json:"-"` // that a run of any length spends on whole states and on learning
	FirstMismatch error    `json:"-"`
	Samples       []Sample `json:"-"`
}

// A ColumnCost is what the values of a column, or of a rotation's four, cost.
type ColumnCost struct {
	Name        string  `json:"name"`
	Encoding    string  `json:"encoding"`
	BitsPerTick float64 `json:"bits_per_tick"`
}

// A Sample is the mean over a short stretch of a run.
type Sample struct {
	End       time.Duration // of the stretch, from the first tick
	RTTMillis float64
	Loss      float64 // the transport's running estimate
	StateKbps float64
	WireKbps  float64
}

// FramingBitsPerTick is the part of the state that no column accounts for:
// headers, ids, the model, and saying what has changed.
func (r *Result) FramingBitsPerTick() float64 {
	bits := 8 * r.StateBytesPerTick
	for _, c := range r.Columns {
		bits -= c.BitsPerTick
	}
	return bits
}

// Kbps converts bytes a tick to kilobits a second.
func (r *Result) Kbps(bytesPerTick float64) float64 { return bytesPerTick * 8 * r.Hz / 1000 }
