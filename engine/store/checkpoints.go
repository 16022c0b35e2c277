package store

import (
	"bufio"
	"errors"
	"io"

	"github.com/go-json-experiment/json"

	"cce/engine/capture"
	"cce/engine/journal"
	"cce/engine/source"
)

// A checkpoint is the replay of a large log, saved in the cache for a process that has not seen the log. It holds
// only what its generation does, counts only while that has the same bytes, and goes whenever text leaves the archive.

// checkpointHeader is its first line.
type checkpointHeader struct {
	Reader checkpointReader
	UpTo   journal.Checkpoint
	Size   int64
}

// checkpointReader is all that a replay depends on besides the log.
type checkpointReader struct{ Release, Cache, Path, Folder string }

func (r *RecentReadings) readerOf(options source.Options) checkpointReader {
	return checkpointReader{r.release, CacheVersion, options.Path, options.Folder}
}

// A checkpoint is saved again once the log has gained this many bytes, and this share of what the replay keeps.
// So its cost is in step with what is gained.
const (
	minUnsaved   = 2 << 20
	unsavedShare = 8
)

func (p *progress) wantsCheckpoint() bool {
	return source.CanSave(p.rest) && p.size >= capture.LargeLog && p.unsaved >= max(minUnsaved, p.rest.Size()/unsavedShare)
}

// SaveCheckpoint saves the replay of a generation that has just been stored whole. The caller holds the derive lock.
func (r *RecentReadings) SaveCheckpoint(folder string, generation journal.Generation, replay source.Continuation) error {
	upTo, err := r.journal.Frames.CheckpointAt(folder, generation, generation.Last().End)
	if _, broken := errors.AsType[*journal.BrokenError](err); broken {
		return nil // the next reading reports it
	} else if err != nil {
		return err
	}
	return r.save(folder, generation, &progress{options: optionsOf(generation), upTo: upTo, rest: replay, size: generation.Last().To})
}

func (r *RecentReadings) save(folder string, generation journal.Generation, p *progress) error {
	return UnlessRefused(r.journal.Cache.SaveReplay(folder, generation.File, func(to io.Writer) error {
		header, err := json.Marshal(checkpointHeader{r.readerOf(p.options), p.upTo, p.size}, source.SavedEncoding)
		if err == nil {
			_, err = to.Write(append(header, '\n'))
		}
		if err != nil {
			return err
		}
		return source.Save(to, p.rest)
	}))
}

var errOtherReader = errors.New("the checkpoint is another release's, or another file's")

// restored returns a generation's checkpoint, or its start if it has none that can be used.
func (r *RecentReadings) restored(folder string, generation journal.Generation) progress {
	p := progress{options: optionsOf(generation)}
	err := r.journal.Cache.ReadReplay(folder, generation.File, func(saved io.Reader) error {
		var header checkpointHeader
		text := bufio.NewReader(saved)
		line, err := text.ReadBytes('\n')
		if err = errors.Join(err, json.Unmarshal(line, &header, source.SavedEncoding)); err != nil {
			return err
		}
		if header.Reader != r.readerOf(p.options) || header.UpTo.End <= 0 {
			return errOtherReader
		}
		p.upTo, p.size = header.UpTo, header.Size
		p.rest, err = source.Restore(text, p.options)
		return err
	})
	if err != nil {
		return progress{options: p.options}
	}
	return p
}
