package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/input"
	"cce/engine/remote/objects"
	"cce/engine/remote/pack"
	"cce/engine/reply"
	"cce/engine/result"
)

// Target is a remote to set.
type Target struct {
	URL string
	// Name is what to call this machine, if not by its host name.
	Name string
	// Passphrase is called once. isNew means that the remote has none yet.
	Passphrase func(isNew bool) (string, error)
}

// Set unlocks a remote, or begins it if it is empty, and makes it this machine's. If it fails, nothing has changed here.
func (s *Service) Set(ctx context.Context, target Target) (result.Remote, error) {
	if err := s.Home.Confine("a remote"); err != nil {
		return result.Remote{}, err
	}
	location, err := objects.Parse(target.URL, s.Home.Config.Env.Getenv, s.Home.Absolute)
	name, nameErr := input.Text("name", target.Name, input.MaxTitle)
	if err = cmp.Or(err, nameErr, s.checkFolder(location.Folder)); err != nil {
		return result.Remote{}, reply.Errorf(reply.BadRequest, "The remote was not set: %w.", err)
	}
	keys, isNew, err := s.keysOf(ctx, location, target.Passphrase)
	if err != nil {
		return result.Remote{}, err
	}
	// Otherwise the memory that scrypt took would set the size of the heap.
	debug.FreeOSMemory()
	err = s.Lock.Do(ctx, func() error {
		if err := s.nameMachine(ctx, name); err != nil {
			return err
		}
		// With what is known of it gone, packs that were locked are tried again.
		if former, _ := s.load(); former == nil || former.Location != location || len(former.Keys) != len(keys) || isNew {
			if err := os.RemoveAll(s.cachePath("")); err != nil {
				return err
			}
		}
		return s.save(settings{location, keys})
	})
	if err != nil {
		return result.Remote{}, err
	}
	s.Activity.Touch()
	status, err := s.Status(ctx)
	status.Code, status.Begun = reply.RemoteSet, isNew
	return status, err
}

// SetAndSync is Set, a sync and a first round.
func (s *Service) SetAndSync(ctx context.Context, target Target) (result.Remote, error) {
	set, err := s.Set(ctx, target)
	if err != nil {
		return set, err
	}
	report, err := s.Sync(ctx)
	if err != nil {
		return set, err
	}
	status, err := s.Status(ctx)
	status.Code, status.Begun, status.Exchange = set.Code, set.Begun, report.Remote
	return status, err
}

func (s *Service) checkFolder(folder string) error {
	if folder == "" {
		return nil
	}
	if (chat.Workspace{Path: s.Journal.Path()}).Contains(folder) {
		return errors.New("that folder is in the journal itself")
	}
	_, noKeys := os.Stat(filepath.Join(folder, "..", pack.KeyDir))
	if noKeys == nil && slices.Contains([]string{pack.Dir, pack.KeyDir}, filepath.Base(folder)) {
		return fmt.Errorf("that folder is a part of the remote %s: name that", filepath.Dir(folder))
	}
	for _, dir := range []string{folder, filepath.Dir(folder)} {
		info, err := os.Stat(dir)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err == nil && !info.IsDir():
			return fmt.Errorf("%s is not a folder", dir)
		}
		return err
	}
	return fmt.Errorf("%s is not there: make it, or mount its disk", filepath.Dir(folder))
}

// keysOf returns the keys of a remote that the passphrase unlocks, with those that this machine has for it.
func (s *Service) keysOf(ctx context.Context, location objects.Location,
	ask func(isNew bool) (string, error)) (keys pack.Keys, isNew bool, err error) {
	remote, err := s.OpenStore(location)
	if err != nil {
		return nil, false, notSet(err)
	}
	locked, hasPacks, err := readKeys(ctx, remote, location)
	if err != nil {
		return nil, false, notSet(err)
	}
	if former, _ := s.load(); former != nil && former.Location == location { // one that is damaged is being replaced
		keys = former.Keys
		for _, key := range keys {
			locked[key.Name()] = key.Locked
		}
	}
	if isNew = len(locked) == 0; isNew && hasPacks {
		return nil, false, notSet(errors.New("it has packs, but its key is missing or has not arrived yet. " +
			"A sync on a machine that has this remote puts the key back"))
	}
	passphrase, err := ask(isNew)
	if passphrase = strings.TrimRight(passphrase, "\r\n"); err != nil || strings.TrimSpace(passphrase) == "" {
		return nil, false, cmp.Or(err, reply.Errorf(reply.BadRequest, "The remote was not set: the passphrase is empty."))
	}
	if isNew {
		key, err := s.beginRemote(ctx, remote, location, passphrase)
		return pack.Keys{key}, true, notSet(err)
	}
	var failures []error
	for name, content := range locked {
		key, err := pack.Unlock(name, content, passphrase)
		if err != nil {
			failures = append(failures, fmt.Errorf("its key %s cannot be read: %w", name, err))
			continue
		}
		keys = append(slices.DeleteFunc(keys, func(known pack.Key) bool { return known.Name() == name }), key)
	}
	switch {
	case len(failures) < len(locked):
		return keys, false, nil
	case errors.Is(errors.Join(failures...), pack.ErrPassphrase):
		return nil, false, reply.Errorf(reply.WrongPassphrase, "The passphrase is wrong for %s. Nothing was changed.", location)
	}
	return nil, false, notSet(failures[0])
}

func notSet(err error) error {
	if err == nil {
		return nil
	}
	return reply.Errorf(reply.RemoteFailed, "The remote was not set: %w.", err)
}

// readKeys returns the locked keys of a remote by name and, if it has none, whether it has packs.
func readKeys(ctx context.Context, remote objects.Store, location objects.Location) (locked map[string][]byte, hasPacks bool, err error) {
	locked = map[string][]byte{}
	if _, err := os.Stat(location.Folder); location.Folder != "" && errors.Is(err, fs.ErrNotExist) {
		return locked, false, nil
	}
	listed, err := listKeys(ctx, remote)
	for _, object := range listed {
		if err == nil {
			locked[object.Name], err = getKey(ctx, remote, object.Name)
		}
	}
	if err != nil || len(locked) > 0 {
		return locked, false, err
	}
	packs, err := remote.List(ctx, pack.Dir, "")
	return locked, slices.ContainsFunc(packs, func(o objects.Object) bool { return pack.IsName(o.Name) }), err
}

// maxKeyBytes is many times a key's size.
const maxKeyBytes = 4 << 10

func listKeys(ctx context.Context, remote objects.Store) ([]objects.Object, error) {
	listed, err := remote.List(ctx, pack.KeyDir, "")
	return slices.DeleteFunc(listed, func(o objects.Object) bool { return !pack.IsKeyName(o.Name) || o.Size > maxKeyBytes }), err
}

func getKey(ctx context.Context, remote objects.Store, name string) ([]byte, error) {
	var content bytes.Buffer
	err := remote.Get(ctx, pack.KeyDir+"/"+name, &content)
	return content.Bytes(), err
}

func putKey(ctx context.Context, remote objects.Store, key pack.Key) error {
	return remote.Put(ctx, pack.KeyDir+"/"+key.Name(), io.NewSectionReader(bytes.NewReader(key.Locked), 0, int64(len(key.Locked))))
}

func (s *Service) beginRemote(ctx context.Context, remote objects.Store, location objects.Location, passphrase string) (pack.Key, error) {
	key, err := pack.NewKey(passphrase, s.WorkFactor)
	if err == nil && location.Folder != "" {
		if err = os.Mkdir(location.Folder, 0o700); errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	if err != nil {
		return key, err
	}
	return key, putKey(ctx, remote, key)
}

// nameMachine marks this journal's name, unless it has that one or has one and none is given.
func (s *Service) nameMachine(ctx context.Context, name string) error {
	names, err := s.machineNames(ctx)
	known := names[s.Journal.ID()]
	if name = cmp.Or(name, known, s.hostName()); err != nil || name == known {
		return err
	}
	return s.Store.AddMarks(ctx, []chat.Mark{{Kind: chat.MachineMark, To: s.Journal.ID(), Name: name, Home: s.Home.Config.Env.Home()}})
}

func (s *Service) hostName() string { return cmp.Or(s.Home.Config.Machine, s.Journal.ID()) }

func (s *Service) machineNames(ctx context.Context) (map[string]string, error) {
	marks, err := s.Catalog.Marks.OfKind(ctx, chat.MachineMark)
	return chat.MachineNames(marks), err
}

// Unset stops sending and fetching, and removes the key from this machine. The remote and the journal stay as they are.
func (s *Service) Unset(ctx context.Context) (result.Done, error) {
	err := s.Lock.Do(ctx, func() error {
		if err := os.Remove(s.settingsPath()); errors.Is(err, fs.ErrNotExist) {
			return errNotSet
		} else if err != nil {
			return err
		}
		return os.RemoveAll(s.cachePath(""))
	})
	s.Activity.Touch()
	const done = "This machine no longer sends or fetches. The remote and the journal keep all that they hold."
	return result.Done{Code: reply.RemoteUnset, Message: done}, err
}
