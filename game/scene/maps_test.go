package scene

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNilMapsAreMadeAtAnyDepth(t *testing.T) {
	type bag struct{ Items map[int]int }
	type holder struct {
		Own     bag
		Pockets [1]bag
		Chests  []bag
		Named   map[string]bag
		Spare   *bag
		Absent  *bag
		Order   any
		Unsent  map[int]int `wire:"-"`
	}
	got := holder{Chests: []bag{{}}, Named: map[string]bag{"a": {}}, Spare: &bag{}, Order: &bag{}}
	mapMaker{}.fill(reflect.ValueOf(&got))
	made := bag{Items: map[int]int{}}
	assert.Equal(t, holder{Own: made, Pockets: [1]bag{made}, Chests: []bag{made}, Named: map[string]bag{"a": made}, Spare: &made, Order: &made}, got)
}
