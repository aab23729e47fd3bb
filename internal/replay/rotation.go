package replay

import (
	"fmt"
	"math"
	"strconv"

	"github.com/gamewire/gamewire/game/replicate"
	"github.com/gamewire/gamewire/internal/recording"
	"github.com/gamewire/gamewire/quantize"
)

// A quaternion this far from unit length was not merely printed with few digits.
const lengthTolerance = 0.02

// rotationCodec sends qx, qy, qz and qw as their smallest three.
func rotationCodec(rec *recording.Recording, bits int) (*codec, error) {
	rotation, err := quantize.NewRotation(bits)
	if err != nil {
		return nil, err
	}
	c := &codec{encoding: fmt.Sprintf("a rotation of 2+3x%d bits", bits)}
	for _, name := range []string{"qx", "qy", "qz", "qw"} {
		column, err := rec.Find(name)
		if err != nil {
			return nil, fmt.Errorf("a rotation needs qx, qy, qz and qw, but %w", err)
		}
		c.columns = append(c.columns, column)
	}
	if c.warning, err = checkRotations(rec, c.columns); err != nil {
		return nil, err
	}

	identity := rotation.Encode([4]float32{3: 1})
	c.fields = []replicate.Field{{Name: "largest", Bits: 2, Default: uint64(identity.Largest)}}
	for i, part := range identity.Parts {
		c.fields = append(c.fields, replicate.Field{Name: "part " + strconv.Itoa(i), Bits: bits, Default: uint64(part)})
	}
	c.encode = func(codes []uint64, row int) {
		q, _ := quaternion(c.columns, row)
		code := rotation.Encode(q)
		codes[0] = uint64(code.Largest)
		for i, part := range code.Parts {
			codes[1+i] = uint64(part)
		}
	}
	c.format = func(dst []byte, codes []uint64, column int) []byte {
		q := rotation.Decode(quantize.RotationCode{
			Largest: uint8(codes[0]),
			Parts:   [3]uint32{uint32(codes[1]), uint32(codes[2]), uint32(codes[3])},
		})
		return strconv.AppendFloat(dst, float64(q[column]), 'f', -1, 32)
	}
	return c, nil
}

// quaternion returns a row's rotation at unit length, so that it fits float32,
// and the length that it had. All zeros stay zeros.
func quaternion(columns []*recording.Column, row int) (q [4]float32, length float64) {
	for _, c := range columns {
		length = math.Hypot(length, c.Float(row))
	}
	if length > 0 {
		for i, c := range columns {
			q[i] = float32(c.Float(row) / length)
		}
	}
	return q, length
}

func checkRotations(rec *recording.Recording, columns []*recording.Column) (warning string, err error) {
	odd, first := 0, 0
	for row := range rec.ID.Len() {
		for _, c := range columns {
			if err := checkFinite(rec, c, row); err != nil {
				return "", err
			}
		}
		if _, length := quaternion(columns, row); math.Abs(length-1) > lengthTolerance {
			if odd++; odd == 1 {
				first = row
			}
		}
	}
	if odd == 0 {
		return "", nil
	}
	return fmt.Sprintf("%s: qx,qy,qz,qw is not of unit length (%d rows in all); such rows are normalized, and zeros become the identity",
		rec.Place(first), odd), nil
}
