package pack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"filippo.io/age"
)

// KeyDir is the folder of the keys. There is one, unless two machines each began the remote before they saw the other's.
const KeyDir = "keys"

// Key opens packs.
type Key struct {
	// Identity is the age identity, and Locked is that encrypted with the passphrase, as the remote has it.
	Identity string `json:"identity"`
	Locked   []byte `json:"locked"`
}

// Name is that of the key's object.
func (k Key) Name() string { return Hash(string(k.Locked)) + ".age" }

var keyPattern = regexp.MustCompile(`^[0-9a-f]{24}\.age$`)

// IsKeyName reports whether a file is named as a key is.
func IsKeyName(name string) bool { return keyPattern.MatchString(name) }

// WorkFactor is scrypt's, for a new key. It takes 64 MB, where age's default of 256 MB is more than a small server may have to spare.
const WorkFactor = 16

// NewKey makes a key, and locks it with a passphrase.
func NewKey(passphrase string, workFactor int) (Key, error) {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return Key{}, err
	}
	lock, err := age.NewScryptRecipient(passphrase)
	if err != nil {
		return Key{}, err
	}
	lock.SetWorkFactor(workFactor)
	locked, err := age.EncryptReader(strings.NewReader(identity.String()+"\n"), lock)
	if err != nil {
		return Key{}, err
	}
	key := Key{Identity: identity.String()}
	key.Locked, err = io.ReadAll(locked)
	return key, err
}

// ErrPassphrase means that a key is locked with another passphrase.
var ErrPassphrase = errors.New("the passphrase is wrong")

// maxWorkFactor keeps a key from asking for over 1 GB.
const maxWorkFactor = 20

// Unlock opens the object of a key.
func Unlock(name string, locked []byte, passphrase string) (Key, error) {
	key := Key{Locked: locked}
	if key.Name() != name {
		return Key{}, ErrDamaged
	}
	lock, err := age.NewScryptIdentity(passphrase)
	if err != nil {
		return Key{}, err
	}
	lock.SetMaxWorkFactor(maxWorkFactor)
	opened, err := age.Decrypt(bytes.NewReader(locked), lock)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return Key{}, ErrPassphrase
	}
	if err != nil {
		return Key{}, err
	}
	text, err := io.ReadAll(opened)
	key.Identity = strings.TrimSpace(string(text))
	return key, err
}

// Keys are those that a machine has. It locks a pack for all of them.
type Keys []Key

func (keys Keys) parse() (identities []age.Identity, recipients []age.Recipient, err error) {
	for _, key := range keys {
		identity, err := age.ParseX25519Identity(key.Identity)
		if err != nil {
			// The parser's own message may quote a part of it.
			return nil, nil, fmt.Errorf("this machine's copy of the key %s is damaged: run cce remote set again", key.Name())
		}
		identities, recipients = append(identities, identity), append(recipients, identity.Recipient())
	}
	return identities, recipients, nil
}
