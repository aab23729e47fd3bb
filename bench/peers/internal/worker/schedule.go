package worker

import "time"

// A schedule says when each input is due, counting the clients in turn.
type schedule struct {
	clients int
	burst   int // clients that share an instant
	period  time.Duration
}

// turn returns whose the nth input is, and its time from the start.
func (s schedule) turn(n int) (client int, due time.Duration) {
	client = n % s.clients
	leader := client - client%s.burst
	return client, s.period*time.Duration(n/s.clients) + s.period*time.Duration(leader)/time.Duration(s.clients)
}
