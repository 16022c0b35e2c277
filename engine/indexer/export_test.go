package indexer

import "sync"

// Writing returns the lock that is held while a batch is written.
func (x *Indexer) Writing() sync.Locker { return &x.holder.writing }
