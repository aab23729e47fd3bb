package web

const subprotocol = "gamewire"

// A closeCode tells a client why its socket was closed, as docs/web-format.md lists.
type closeCode int

const (
	closeGoingAway closeCode = 1001
	closeText      closeCode = 1003
	closeTooLarge  closeCode = 1009
	closeOrigin    closeCode = 4403
	closeIdle      closeCode = 4408
	closeTooMany   closeCode = 4429
)
