package server

import (
	"sync"

	"github.com/gamewire/gamewire/examples/arena/proto"
	"github.com/gamewire/gamewire/examples/arena/rules"
)

// An account is what outlasts a user's seat. It has a lock, because the user's
// next seat may be in one room while the last is still leaving another.
type account struct {
	mu     sync.Mutex
	rating int16
	last   *proto.Result // never changed in place
	locker proto.Locker
}

func (s *Server) account(user string) *account {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.accounts[user] == nil {
		s.accounts[user] = &account{rating: rules.FirstRating, locker: rules.NewLocker()}
	}
	return s.accounts[user]
}

func (a *account) standing() *proto.Garage {
	a.mu.Lock()
	defer a.mu.Unlock()
	return &proto.Garage{Rating: a.rating, Last: a.last}
}

func (a *account) record(result *proto.Result) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.rating += int16(result.Score.Change)
	a.last = result
}

func (a *account) nextGear() proto.Gear {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.locker.Next
}
