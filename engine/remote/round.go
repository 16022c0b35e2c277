package remote

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/remote/objects"
	"cce/engine/remote/pack"
	"cce/engine/result"
	"cce/engine/textfile"
)

// round is one exchange with the remote, under the lock.
type round struct {
	*Service
	settings  settings
	store     objects.Store
	index     *index
	downloads *downloads
	outbox    *outbox
	admission *admission
	notes     notes
	report    *result.Exchange
	// began holds the stamps that the unsettled sessions had before anything was taken.
	began map[string]string
	// inspected holds whether each generation that has been hashed is sound, by its inspection.
	inspected sync.Map
	// exchanged means that it has both sent and fetched.
	exchanged bool
	// restored names the damaged generations that it has stored anew.
	restored []result.Problem
	// lostKeys are this machine's keys that the remote lacks.
	lostKeys pack.Keys
	// notesText is the file of the notes as it was read, and scratches are the files to remove at the end.
	notesText string
	scratches []*os.File
}

// notes spare a round the work that an earlier one has done. They are cache.
type notes struct {
	// Location is the remote, and Exclude the setting, that they hold for.
	Location objects.Location `json:"location"`
	Exclude  string           `json:"exclude"`
	// Listed is when every pack was last listed.
	Listed chat.Time `json:"listed"`
	// Settled holds, by session, how its archive and its items stood when neither had anything more for the other.
	Settled map[string]string `json:"stamps"`
	// Handled holds the ids of the items that have been taken or declined. A value says in what state one was taken only in part.
	Handled map[string]string `json:"handled"`
	// Excluded holds the verdicts on stored sessions.
	Excluded map[string]verdict `json:"excluded"`
	// BadKeys names the keys that a check found damaged.
	BadKeys []string `json:"bad_keys,omitempty"`
}

const notesFile = "notes.json"

// declined is noted of an item that is excluded here.
const declined = "declined"

func (s *Service) begin(ctx context.Context, stored settings, report *result.Exchange) (*round, error) {
	r := &round{Service: s, settings: stored, report: report}
	r.downloads = &downloads{round: r, packs: map[string]func() (*openPack, error){}, faults: map[string]error{}}
	r.outbox = &outbox{round: r, pieces: map[string]bool{}}
	// Only a whole catalog knows all that was forgotten.
	if err := s.Store.CatchUpIfDue(ctx); err != nil {
		return nil, err
	}
	rules, err := s.Rules.CaptureSettings(ctx)
	if err != nil {
		return nil, err
	}
	exclude := pack.Hash(rules.Exclude...)
	text, _ := os.ReadFile(s.cachePath(notesFile)) // without the notes, everything is compared again
	if json.Unmarshal(text, &r.notes) != nil || r.notes.Location != stored.Location || r.notes.Exclude != exclude || r.notes.Settled == nil {
		r.notes = notes{
			Location: stored.Location, Exclude: exclude,
			Settled: map[string]string{}, Handled: map[string]string{}, Excluded: map[string]verdict{},
		}
	}
	r.notesText, r.admission = string(text), &admission{round: r, restricts: len(rules.Exclude) > 0}
	if s.tried == nil {
		s.tried = map[string]bool{}
	}
	s.ledger, err = loadLedger(s.cachePath("packs-"+pack.Hash(stored.Location.String())+".jsonl"), s.ledger)
	return r, err
}

// scratch makes a file for this round. Its name is fixed, so one that a kill left does not stay.
func (r *round) scratch(name string) (*os.File, error) {
	if err := os.MkdirAll(r.cachePath(""), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(r.cachePath(name), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err == nil {
		r.scratches = append(r.scratches, file)
	}
	return file, err
}

// exchange fetches before it sends, so that nothing is sent which another machine has had forgotten.
func (r *round) exchange(ctx context.Context) error {
	gained, err := r.checkKeys(ctx)
	if err != nil {
		return err
	}
	now, how := r.Home.Now(), latestPacks
	daily := now < r.notes.Listed || now >= r.notes.Listed.Add(wholeEvery)
	if daily || gained {
		how = faultyAgain
	}
	if err := r.survey(ctx, how); err != nil {
		return err
	}
	if err := r.take(ctx); err != nil {
		return err
	}
	// The journal may be a new one, under settings that were kept.
	if err := r.nameMachine(ctx, ""); err != nil {
		return err
	}
	if err := r.send(ctx, daily); err != nil {
		return err
	}
	r.exchanged = true
	if daily {
		r.notes.Listed = now
	}
	return nil
}

func (r *round) take(ctx context.Context) error {
	// Forgets and redactions come before the sessions that they bear on, and the other marks after.
	steps := []func(context.Context) error{
		marks{r}.take, r.Redactions.Apply, archives{r}.take, marks{r}.take, windows{r}.take, cards{r}.take,
	}
	for _, step := range steps {
		if err := r.admission.refresh(ctx); err != nil {
			return err
		}
		if err := step(ctx); err != nil {
			return err
		}
	}
	r.noteFaults()
	if len(r.downloads.faults) > 0 {
		r.index = newIndex(r.ledger)
	}
	report := result.Sync{Sessions: r.report.Sessions}
	err := r.Syncer.FinishReading(ctx, &report)
	r.report.Problems = append(r.report.Problems, report.Warnings...)
	return err
}

// send gives the remote what it lacks, and takes from it what has to go. With signal it sends a pack even if it has nothing to say.
func (r *round) send(ctx context.Context, signal bool) error {
	for _, key := range r.lostKeys {
		if err := putKey(ctx, r.store, key); err != nil {
			return err
		}
	}
	r.notes.BadKeys = nil
	if err := r.admission.refresh(ctx); err != nil {
		return err
	}
	unsettled := archives{r}.unsettled()
	steps := []func(context.Context) error{
		marks{r}.send, func(ctx context.Context) error { return archives{r}.send(ctx, unsettled) }, windows{r}.send, cards{r}.send,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if err := r.outbox.flush(ctx); err != nil {
		return err
	}
	if err := r.makeGood(ctx); err != nil {
		return err
	}
	if err := (purge{r}).run(ctx, unsettled); err != nil {
		return err
	}
	if signal && r.outbox.lastSent().Add(wholeEvery/2) < r.Home.Now() {
		if err := r.outbox.flushWith(ctx, nil); err != nil {
			return err
		}
	}
	return archives{r}.settle(unsettled)
}

// makeGood tells the other machines of the missing and damaged packs whose content the remote has again.
func (r *round) makeGood(ctx context.Context) error {
	var good []*knownPack
	lacking, own := r.ledger.lacking(), map[string]bool{}
	for _, p := range r.ledger.packs {
		for name, machine := range p.Contents.After {
			own[name] = machine == r.Journal.ID()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(lacking)) {
		p := r.ledger.packs[name]
		if p == nil || p.Contents.Format == 0 {
			// What it held is not known, but the machine that sent it has now sent all that it has.
			if own[name] && lacking[name] == missingFault {
				good = append(good, &knownPack{Name: name})
			}
			continue
		}
		needless, err := archives{r}.needless(p.Contents.Items)
		if err != nil {
			return err
		}
		if needless {
			good = append(good, p)
		}
	}
	if good == nil {
		return nil
	}
	return r.outbox.flushWith(ctx, good)
}

// problems names the packs that are needed and cannot be read.
func (r *round) problems() (problems []result.Problem) {
	lacking := r.ledger.lacking()
	for _, name := range slices.Sorted(maps.Keys(lacking)) {
		advice := "If that lasts, run cce verify --remote and cce sync on another machine to have it sent again, or else cce remote accept-loss"
		switch lacking[name] {
		case pack.ErrLocked.Error():
			advice = "Another machine began this remote too: run cce remote set again, with the passphrase that was typed there"
		case pack.ErrNewer.Error():
			advice = "Nothing is taken from it until then"
		}
		problems = append(problems, result.Problem{Path: r.pathOf(pack.Dir, name), Message: lacking[name] + ". " + advice})
	}
	return problems
}

func (r *round) pathOf(dir, name string) string {
	address, _, _ := strings.Cut(r.settings.Location.String(), "?")
	return address + "/" + dir + "/" + name
}

// end keeps what the round has learned, also if it failed.
func (r *round) end(ctx context.Context, failure error) (err error) {
	r.noteFaults()
	r.report.Problems = append(r.report.Problems, r.problems()...)
	if doubt := r.admission.inDoubt(); doubt.Path != "" {
		doubt.Message = "its project is neither sent nor taken until this is mended: " + doubt.Message
		// The next round decides everything again.
		r.report.Problems, r.notes.Exclude = append(r.report.Problems, doubt), ""
	}
	for _, file := range r.scratches {
		err = errors.Join(err, file.Close(), os.RemoveAll(file.Name()))
	}
	text, encodeErr := json.Marshal(r.notes, json.Deterministic(true))
	if err = cmp.Or(err, encodeErr); err == nil && string(text) != r.notesText {
		err = textfile.Replace(r.cachePath(notesFile), text, 0o600)
	}
	if ctx.Err() == nil {
		err = errors.Join(err, r.noteStatus(failure))
	}
	return errors.Join(err, r.ledger.save())
}
