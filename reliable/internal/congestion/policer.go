package congestion

const (
	// samePolicer is the least ratio of two windows at which loss began, if one
	// policer caused both. A batch measures the rate no better than this.
	samePolicer = 0.75

	// smallWindow, in datagrams, has little to lose by growing with care, so
	// one loss that it caused is enough to suspect a policer.
	smallWindow = initialWindow / 2
)

// policerState is what the Controller remembers in order to answer loss.
type policerState struct {
	// The Controller's, before the loss that is being tested.
	window    float64
	capacity  float64
	slowStart bool

	limit     float64 // the window that fitted when we last caused loss
	confirmed bool    // the time before, it was much the same
}

// suspected reports whether a window of so many datagrams should grow with care. s may be nil.
func (s *policerState) suspected(datagrams float64) bool {
	return s != nil && (s.confirmed || s.limit > 0 && datagrams < smallWindow)
}

// Lost notes a packet that later ones overtook.
func (c *Controller) Lost(p Packet) { c.countFate(p, true) }

// countFate counts a packet, and acts on what the lossClassifier finds.
func (c *Controller) countFate(p Packet, lost bool) {
	if c.bursts.follows(p.Number) {
		c.bursts.settle(p, lost, c.LiveRate())
	}
	verdict := c.loss.add(p, lost, c.next)
	switch {
	case verdict.rose:
		c.startLossTest(p, verdict.share)
	case verdict.tested && c.cutAt == c.loss.from: // unless a queue has called for a cut since
		c.endLossTest(verdict.share)
	}
}

// startLossTest slows to what got through, when the given share did not.
func (c *Controller) startLossTest(p Packet, lost float64) {
	if c.policer == nil {
		c.policer = new(policerState)
	}
	before := c.policer
	before.window = min(c.window, c.usedWindow(p))
	before.capacity = c.capacity
	before.slowStart = c.slowStart
	c.capacity = before.window * (1 - lost)
	c.slowStart = false
	c.cut(c.capacity * drainGain)
	c.loss.restart(c.next)
}

// endLossTest gives back all but the share of loss that the sender caused.
func (c *Controller) endLossTest(caused float64) {
	before := c.policer
	if caused == 0 {
		c.capacity = before.capacity
		c.slowStart = before.slowStart
		c.setWindow(before.window)
		return
	}
	// Once may be chance. A policer drops at the same rate again.
	c.capacity = before.window * (1 - caused)
	before.confirmed = c.capacity > before.limit*samePolicer && c.capacity < before.limit/samePolicer
	before.limit = c.capacity
}
