package codec

//go:generate msgp -io=false -tests=false -o entity_msgp.go
//go:generate protoc --go_out=. entity.proto

// Tuples leave out the fields' names, which is msgp's smallest and fastest form.
//msgp:tuple Entity

// An Entity is a typical moving object.
type Entity struct {
	ID            uint16
	Position      [3]float32
	Rotation      [4]float32
	Velocity      [3]float32
	Health, Flags uint8
}
