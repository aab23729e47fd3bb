package netsim

// A lossChain decides which packets are lost. It is Gilbert's two-state model:
// the chance of losing a packet depends on whether the one before was lost.
// The zero value loses nothing.
type lossChain struct {
	afterDelivery float64 // chance that a run of losses starts
	afterLoss     float64 // chance that it goes on
	lost          bool    // the fate of the previous packet
}

// set makes the chain lose the given share of packets in runs of mean length
// burst. A run ends with chance 1/burst, and in the long term as many runs
// start as end: (1-share) * afterDelivery = share / burst.
func (c *lossChain) set(share, burst float64) {
	if burst*(1-share) <= 1 {
		c.afterDelivery, c.afterLoss = share, share
		return
	}
	c.afterDelivery, c.afterLoss = share/(burst*(1-share)), 1-1/burst
	if share == 0 {
		c.afterLoss = 0 // a healed link does not finish its run
	}
}

// next reports whether the next packet is lost.
func (c *lossChain) next(d *dice) bool {
	p := c.afterDelivery
	if c.lost {
		p = c.afterLoss
	}
	c.lost = d.chance(p)
	return c.lost
}
