package quantize

import (
	"errors"
	"fmt"
	"math"

	"github.com/gamewire/gamewire/bitstream"
)

const (
	maxPolygonSides = 64

	// turnGrain is the multiple to which a polygon's sine and cosine are
	// rounded. Maths libraries differ in the last places, but for no allowed
	// polygon by enough to round differently at this grain.
	turnGrain = 0x1p-36
)

// A Polygon is a codec for regular polygons in 2D, of any size and position.
// It sends two neighbouring vertices and the side of them on which the rest
// lie, and derives the rest: an equilateral triangle's third corner costs one
// bit. It is safe for concurrent use.
type Polygon struct {
	sides    int
	vertex   *Vec2
	cos, sin float64 // of the turn at each vertex
}

// A PolygonCode is an encoded polygon. Codes can be compared with ==.
type PolygonCode struct {
	// First and Second are the [Vec2] codes of the first two vertices.
	First, Second [2]uint64
	// Clockwise is the order of the vertices, with x right and y up.
	Clockwise bool
}

// NewPolygon returns a codec for polygons of 3 to 64 sides, whose first two
// vertices are sent with vertex. The others may lie outside its range.
func NewPolygon(sides int, vertex *Vec2) (*Polygon, error) {
	if sides < 3 || sides > maxPolygonSides {
		return nil, fmt.Errorf("quantize: a polygon has 3 to %d sides, not %d", maxPolygonSides, sides)
	}
	if vertex == nil {
		return nil, errors.New("quantize: a polygon's vertex codec is nil; make it with NewVec2")
	}
	sin, cos := math.Sincos(2 * math.Pi / float64(sides))
	p := &Polygon{
		sides: sides, vertex: vertex,
		cos: mul(round(mul(cos, 1/turnGrain)), turnGrain),
		sin: mul(round(mul(sin, 1/turnGrain)), turnGrain),
	}
	if p.reach() > math.MaxFloat32 {
		return nil, errors.New("quantize: a polygon's derived vertices could overflow float32; narrow the vertex range")
	}
	return p, nil
}

// MustPolygon is like [NewPolygon] but panics on error.
func MustPolygon(sides int, vertex *Vec2) *Polygon {
	return must(NewPolygon(sides, vertex))
}

// Bits returns the size of a code: two vertices and a bit.
func (p *Polygon) Bits() int {
	return 2*p.vertex.Bits() + 1
}

// MaxError returns the furthest that any vertex moves, if the first two are in
// range. Their error grows across the polygon: twofold for a triangle, and by
// about 0.64 times the number of sides for many.
func (p *Polygon) MaxError() float64 {
	return mul(p.leverage(), p.vertex.MaxError()) + mul(p.reach(), 2*float32Error)
}

// leverage returns how far a vertex can move when the first two move by 1.
// That is the sum of its distances from them, in a polygon whose side is 1.
func (p *Polygon) leverage() float64 {
	var worst float64
	first, second := vector{}, vector{1}
	at, edge := second, second
	for range p.sides - 2 {
		edge = p.turn(edge, p.sin)
		at = at.plus(edge)
		worst = max(worst, at.minus(first).length()+at.minus(second).length())
	}
	return worst
}

// reach bounds how far a vertex can be from the origin.
func (p *Polygon) reach() float64 {
	return mul(p.leverage(), vector{p.vertex.x.ladder.magnitude(), p.vertex.y.ladder.magnitude()}.length())
}

func (p *Polygon) turn(edge vector, sin float64) vector {
	return vector{mul(edge[0], p.cos) - mul(edge[1], sin), mul(edge[0], sin) + mul(edge[1], p.cos)}
}

// Encode returns the code of the polygon that begins with vertices a and b.
// inside is any point on the polygon's side of them, such as the third vertex
// or the centre. If it is in line with them, or NaN, the order is
// anticlockwise.
func (p *Polygon) Encode(a, b, inside [2]float32) PolygonCode {
	return PolygonCode{First: p.vertex.Encode(a), Second: p.vertex.Encode(b), Clockwise: turnsRight(a, b, inside)}
}

// Decode appends every vertex of the polygon to dst, in order, and returns
// the result. It allocates only if dst lacks room.
func (p *Polygon) Decode(dst [][2]float32, code PolygonCode) [][2]float32 {
	return p.appendVertices(dst, p.vertex.Decode(code.First), p.vertex.Decode(code.Second), code.Clockwise)
}

func (p *Polygon) appendVertices(dst [][2]float32, a, b [2]float32, clockwise bool) [][2]float32 {
	sin := p.sin
	if clockwise {
		sin = -sin
	}
	dst = append(dst, a, b)
	at := flat(b)
	edge := at.minus(flat(a))
	for range p.sides - 2 {
		edge = p.turn(edge, sin)
		at = at.plus(edge)
		dst = append(dst, [2]float32{float32(at[0]), float32(at[1])})
	}
	return dst
}

// Write writes the code that Encode returns.
func (p *Polygon) Write(w *bitstream.Writer, a, b, inside [2]float32) {
	p.vertex.Write(w, a)
	p.vertex.Write(w, b)
	w.WriteBool(turnsRight(a, b, inside))
}

// Read reads what Write wrote, and appends the vertices to dst as Decode
// does. After an error it returns dst as it was.
func (p *Polygon) Read(r *bitstream.Reader, dst [][2]float32) [][2]float32 {
	a, b, clockwise := p.vertex.Read(r), p.vertex.Read(r), r.ReadBool()
	if r.Err() != nil {
		return dst
	}
	return p.appendVertices(dst, a, b, clockwise)
}

func turnsRight(a, b, c [2]float32) bool {
	edge, onward := flat(b).minus(flat(a)), flat(c).minus(flat(a))
	return mul(edge[0], onward[1]) < mul(edge[1], onward[0])
}

func flat(v [2]float32) vector {
	return vector{float64(v[0]), float64(v[1])}
}
