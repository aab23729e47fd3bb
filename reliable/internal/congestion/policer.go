package congestion

// policerState is what the Controller remembers in order to answer loss.
type policerState struct {
	// Before the loss that is being tested.
	window, fits float64
	starting     bool

	bitAt     float64 // the window that fitted when we last caused loss
	confirmed bool    // the time before, it was much the same
}

// wary reports whether to grow with care. A small window has little to lose by
// it, and does not wait for confirmation.
func (s *policerState) wary(datagrams float64) bool {
	return s.confirmed || s.bitAt > 0 && datagrams < initialWindow/2
}

// Lost notes a packet that later ones overtook.
func (c *Controller) Lost(p Packet) { c.judge(p, true) }

// judge counts a packet's fate, and acts on what the lossJudge finds.
func (c *Controller) judge(p Packet, lost bool) {
	switch verdict, before := c.loss.add(p, lost, c.next), &c.policer; {
	case verdict.rose:
		before.window, before.fits, before.starting = min(c.window, c.used(p)), c.fits, c.starting
		c.fits, c.starting = before.window*(1-verdict.share), false
		c.cut(c.fits * undershoot)
		c.loss.restart(c.next)
	case !verdict.tested || c.cutAt != c.loss.from: // a queue has called for a cut since
	case verdict.share == 0:
		c.fits, c.starting = before.fits, before.starting
		c.resize(before.window)
	default:
		// Once may be chance. A policer bites at the same rate again.
		c.fits = before.window * (1 - verdict.share)
		before.confirmed, before.bitAt = c.fits > before.bitAt*3/4 && c.fits < before.bitAt*4/3, c.fits
	}
}
