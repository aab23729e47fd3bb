package referee

import "context"

// A Store keeps one record for each user. Records are small, and opaque to it.
// Package natsstore has one for NATS; a table with a row a user will also do.
//
// A referee makes one call at a time, but several may share a store.
// Neither side changes a record that it has passed to the other.
type Store interface {
	// Update replaces a user's record with what change makes of it, atomically.
	// An empty record stands for none, either way. If another writer gets in
	// between, Update calls change again; if change fails, Update returns its
	// error and writes nothing.
	//
	// An Update that fails may yet have written. The referee allows for that.
	Update(ctx context.Context, user string, change func(old []byte) ([]byte, error)) error

	// Changes calls visit with each record that has changed since an earlier call
	// returned the given version, or with all of them if that is zero. It may
	// visit more, and need not visit those that were removed. If it visits a user
	// twice, the later record counts.
	//
	// Versions never fall, unless the store may have lost data. It then returns one
	// below since, such as zero, and the referee reads it all and puts back what is missing.
	Changes(ctx context.Context, since uint64, visit func(user string, record []byte)) (version uint64, err error)
}
