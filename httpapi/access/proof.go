package access

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/eurekad/cluster"
)

// ProofHeader shows that a request's sender holds the cluster key, without giving the key away. It is the time,
// a nonce, the digest of the body, and a signature of those with the method, path and query.
const ProofHeader = "X-Eureka-Proof"

// proofLife is how far the two clocks may differ.
const proofLife = 5 * time.Minute

// Prove returns the ProofHeader for a request. The target is its path from /v1/ on, with the query.
func Prove(key cluster.Key, now time.Time, method, target string, body []byte) string {
	claim := fmt.Sprintf("%d.%s.%x", now.Unix(), rand.Text(), sha256.Sum256(body))
	return claim + "." + sign(key, claim, method, target)
}

func sign(key cluster.Key, claim, method, target string) string {
	mac := hmac.New(sha256.New, key.Derive("administration"))
	fmt.Fprintf(mac, "%s\n%s\n%s", claim, method, target)
	return hex.EncodeToString(mac.Sum(nil))
}

// Proofs checks proofs of the cluster key. A node takes each only once.
type Proofs struct {
	Keys []cluster.Key

	mu   sync.Mutex
	used map[string]time.Time // by nonce
}

func (p *Proofs) check(r *http.Request) error {
	parts := strings.Split(r.Header.Get(ProofHeader), ".")
	if len(parts) != 4 || !p.signed(r, strings.Join(parts[:3], "."), parts[3]) {
		return fmt.Errorf("%w: that is not this cluster's key", ErrUnauthenticated)
	}
	seconds, _ := strconv.ParseInt(parts[0], 10, 64)
	made := time.Unix(seconds, 0)
	if skew := time.Since(made).Abs(); skew > proofLife {
		return fmt.Errorf("%w: the sender's clock is %v off this node's", ErrUnauthenticated, skew.Round(time.Second))
	}
	if !p.use(parts[1], made) {
		return fmt.Errorf("%w: that proof of the key has been used", ErrUnauthenticated)
	}
	r.Body = &provenBody{r.Body, sha256.New(), parts[2]}
	return nil
}

func (p *Proofs) signed(r *http.Request, claim, signature string) bool {
	// What stands before /v1/ may be a proxy's, and not the sender's.
	path := r.URL.EscapedPath()
	target := strings.TrimSuffix(path[max(strings.LastIndex(path, "/v1/"), 0):]+"?"+r.URL.RawQuery, "?")
	for _, key := range p.Keys {
		if hmac.Equal([]byte(signature), []byte(sign(key, claim, r.Method, target))) {
			return true
		}
	}
	return false
}

func (p *Proofs) use(nonce string, made time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.used == nil {
		p.used = map[string]time.Time{}
	}
	maps.DeleteFunc(p.used, func(_ string, made time.Time) bool { return time.Since(made) > proofLife })
	_, used := p.used[nonce]
	p.used[nonce] = made
	return !used
}

// provenBody fails at its end unless it was the body that was signed.
type provenBody struct {
	io.ReadCloser
	sum  hash.Hash
	want string
}

func (b *provenBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.sum.Write(p[:n]); errors.Is(err, io.EOF) && hex.EncodeToString(b.sum.Sum(nil)) != b.want {
		err = fmt.Errorf("%w: the body is not the one that was signed", ErrUnauthenticated)
	}
	return n, err
}
