package ingest

import "sync"

// readers lets one job at a time read a stored file, until its result is committed. A second would only
// be overtaken, and would meanwhile take the remembered reading past what the first is about to store.
type readers struct {
	// busy holds, by path, a channel that is closed when the file is free again.
	busy sync.Map
}

// wait waits until no other job has the file, and returns the function that frees it.
func (r *readers) wait(path string) (free func()) {
	freed := make(chan struct{})
	for {
		other, taken := r.busy.LoadOrStore(path, freed)
		if !taken {
			return sync.OnceFunc(func() {
				r.busy.Delete(path)
				close(freed)
			})
		}
		<-other.(chan struct{})
	}
}
