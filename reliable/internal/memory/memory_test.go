package memory

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const mib = 1 << 20

func TestGreedyHoldersStopShortOfTheBudgetAndLeaveRoomForSmallOnes(t *testing.T) {
	for _, holders := range []int{1, 8, 100, 1000} {
		b := NewBudget(256 * mib)
		accounts, held := make([]Account, holders), make([]int64, holders)
		for grew := true; grew; {
			grew = false
			for i := range accounts {
				if b.Allows(held[i], 16<<10) {
					held[i] += 16 << 10
					accounts[i].Update(b, held[i])
					grew = true
				}
			}
		}
		assert.False(t, b.Overdrawn(), "%d holders", holders)
		assert.True(t, b.Allows(30<<10, 30<<10), "%d holders", holders)
		assert.InDelta(t, held[0], held[holders-1], 32<<10, "they share alike")
		for i := range accounts {
			accounts[i].Close(b)
		}
		assert.Zero(t, b.Used())
	}
}

func TestAnAccountNeverChargesLessThanIsHeld(t *testing.T) {
	b := NewBudget(mib)
	var a Account
	for _, held := range []int64{0, 1, 3000, 2999, 100_000, 97_000, 5, 0} {
		a.Update(b, held)
		assert.GreaterOrEqual(t, b.Used(), held)
		assert.LessOrEqual(t, b.Used(), held+2*step)
	}
}
