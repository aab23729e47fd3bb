package bitstream

// WriteBitsDefault writes one clear bit if v equals def, and otherwise a set
// bit and v as [Writer.WriteBits] does. With a baseline as def, it spends one
// bit on a field that has not changed. For a float pass [math.Float32bits],
// under which NaN equals itself and -0 differs from 0.
func (w *Writer) WriteBitsDefault(v, def uint64, n int) {
	if v>>uint(n) != 0 || uint(n) > 64 {
		w.WriteBits(v, n) // fails, even if v is the default
		return
	}
	w.WriteBool(v != def)
	if v != def {
		w.WriteBits(v, n)
	}
}

// ReadBitsDefault reads what [Writer.WriteBitsDefault] wrote. After an error
// it returns zero, not def.
func (r *Reader) ReadBitsDefault(def uint64, n int) uint64 {
	if uint(n) > 64 {
		r.Fail(errWidth(n))
	}
	if r.ReadBool() || r.err != nil {
		return r.ReadBits(n)
	}
	return def
}

// WriteRangeDefault writes one clear bit if v equals def, and otherwise a set
// bit and v as [Writer.WriteRange] does. It is an error if v or def is outside
// lo..hi.
func (w *Writer) WriteRangeDefault(v, def, lo, hi int64) {
	switch {
	case def < lo || def > hi:
		w.Fail(errOutside(def, lo, hi))
	case v < lo || v > hi:
		w.Fail(errOutside(v, lo, hi))
	default:
		w.WriteBitsDefault(uint64(v-lo), uint64(def-lo), RangeBits(lo, hi))
	}
}

// ReadRangeDefault reads what [Writer.WriteRangeDefault] wrote. After an
// error it returns lo, not def.
func (r *Reader) ReadRangeDefault(def, lo, hi int64) int64 {
	if def < lo || def > hi {
		r.Fail(errOutside(def, lo, hi))
	}
	if r.ReadBool() || r.err != nil {
		return r.ReadRange(lo, hi)
	}
	return def
}
