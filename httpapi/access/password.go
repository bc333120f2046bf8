package access

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/text/encoding/charmap"
)

// ErrBusy means that a password could not be checked in time, because of other attempts at the same user's.
var ErrBusy = errors.New("too many passwords are being checked")

// bcryptPatience keeps guesses from piling up until they crowd out other requests.
const bcryptPatience = 2 * time.Second

// oneBcrypt keeps guesses from taking more than one core. Each user has at most one place in its queue.
var oneBcrypt sync.Mutex

type digest = [sha256.Size]byte

// password checks one user's password.
type password struct {
	// With bcrypt the digest is learnt at the first login, so that heartbeats never pay for it.
	right  atomic.Pointer[digest]
	bcrypt []byte

	turn  chan struct{} // held while bcrypt runs for this user
	wrong digest        // the last that failed, which a fleet with an old password sends over and over
}

// plainPassword drops the line end that a secret gets from the file it was kept in.
func plainPassword(text, ifEmpty string) (*password, error) {
	if text = strings.TrimRight(text, "\r\n"); text == "" {
		return nil, errors.New(ifEmpty)
	}
	p := new(password)
	p.right.Store(new(sha256.Sum256([]byte(text))))
	return p, nil
}

func bcryptPassword(hash string) (*password, error) {
	const length = 60
	p := &password{bcrypt: []byte(strings.TrimPrefix(hash, "{bcrypt}")), turn: make(chan struct{}, 1)} // as Spring Security writes it
	if _, err := bcrypt.Cost(p.bcrypt); err != nil || len(p.bcrypt) != length {
		return nil, errors.New("password-bcrypt is not a bcrypt hash")
	}
	return p, nil
}

func (p *password) accepts(text string) (bool, error) {
	sent := sha256.Sum256([]byte(text))
	if p.right.Load() == nil {
		select {
		case p.turn <- struct{}{}:
			p.learn(text, sent)
			<-p.turn
		case <-time.After(bcryptPatience):
			return false, ErrBusy
		}
	}
	right := p.right.Load()
	return right != nil && subtle.ConstantTimeCompare(right[:], sent[:]) == 1, nil
}

func (p *password) learn(text string, sent digest) {
	if p.right.Load() != nil || sent == p.wrong {
		return
	}
	oneBcrypt.Lock()
	defer oneBcrypt.Unlock()
	if bcrypt.CompareHashAndPassword(p.bcrypt, []byte(text)) == nil {
		p.right.Store(&sent)
	} else {
		p.wrong = sent
	}
}

// fromBasicAuth reads a name or password as UTF-8, or else as ISO-8859-1, in which Spring and Jersey send it.
func fromBasicAuth(text string) string {
	if !utf8.ValidString(text) {
		text, _ = charmap.ISO8859_1.NewDecoder().String(text) // Every byte is a character.
	}
	return text
}
