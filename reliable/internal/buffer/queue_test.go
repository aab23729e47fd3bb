package buffer

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func push(q *Queue, message []byte) bool {
	if q.Room() < len(message) && !q.Reserve(len(message)) {
		return false
	}
	copy(q.Extend(len(message)), message)
	return true
}

func TestAQueueKeepsItsMessagesAsItMovesAndItsPositionsWrap(t *testing.T) {
	type queued struct {
		data []byte
		end  uint32
	}
	rapid.Check(t, func(t *rapid.T) {
		q := Queue{base: math.MaxUint32 - 1000}
		var model []queued
		for i, step := range rapid.SliceOfN(rapid.IntRange(-400, 600), 0, 300).Draw(t, "steps") {
			switch {
			case step >= 0:
				if data := bytes.Repeat([]byte{byte(i)}, step); push(&q, data) {
					model = append(model, queued{data, q.End()})
				}
			case step%10 == 0 || len(model) == 0:
				q.Trim()
			case step%10 == -1:
				q.Retract(len(model[len(model)-1].data))
				model = model[:len(model)-1]
			default:
				q.PopTo(model[0].end)
				model = model[1:]
			}
			for _, m := range model {
				require.True(t, bytes.Equal(m.data, q.Before(m.end, len(m.data))))
			}
		}
	})
}

func TestAQueueIsBoundedAndGivesItsMemoryBack(t *testing.T) {
	var q Queue
	for push(&q, make([]byte, 100)) {
		require.LessOrEqual(t, q.Memory(), 32<<10)
	}
	assert.Greater(t, q.End(), uint32(16<<10))
	q.PopTo(q.End() - 100)
	q.Trim()
	assert.Equal(t, 128, q.Memory())
	push(&q, make([]byte, 100))
	q.PopTo(q.End())
	assert.Zero(t, q.Memory())
}

func TestALoanKeepsEveryCopyUntilItIsRecalled(t *testing.T) {
	var loan Loan
	var lent [][]byte
	for i := range 300 {
		lent = append(lent, loan.Copy(bytes.Repeat([]byte{byte(i)}, 4*i)))
	}
	for i, b := range lent {
		_ = append(b, 0xff) // must not reach the next
		require.True(t, bytes.Equal(bytes.Repeat([]byte{byte(i)}, 4*i), b), i)
	}
	loan.Recall()
	loan.Recall()
	assert.Zero(t, cap(loan.block), "an idle loan lets go of a large block")
}
