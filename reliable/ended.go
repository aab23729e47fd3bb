package reliable

// Err returns nil until the connection has ended, and then the error of its
// Closed event, whether or not Poll has yielded that.
func (c *Conn) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if end := c.session.End(); end != nil {
		return endError(end)
	}
	return nil
}
