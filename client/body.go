package client

import (
	"errors"
	"io"
	"net/http"
	"sync"
)

// replayedBody gives a request's body to one attempt after another. A transport closes a body even when it cannot
// connect, so one that cannot be made again, such as a proxy's, is kept open until it has been read or released.
type replayedBody struct {
	request *http.Request

	mu       sync.Mutex
	attempts int
	read     bool // an attempt has begun to read the original
	holder   *heldBody
	released bool
}

func (b *replayedBody) next() (io.ReadCloser, error) {
	if b.request.Body == nil || b.request.Body == http.NoBody {
		return b.request.Body, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.attempts++
	switch {
	case b.request.GetBody != nil && b.attempts == 1:
		return b.request.Body, nil
	case b.request.GetBody != nil:
		return b.request.GetBody()
	case b.read:
		return nil, errors.New("the connection failed, and the request's body cannot be read again")
	}
	b.holder = &heldBody{replayedBody: b}
	return b.holder, nil
}

// release closes the original, unless the last attempt has done so or still will.
func (b *replayedBody) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.released = true
	if b.request.Body != nil && (b.attempts == 0 || b.holder != nil && b.holder.closeDeferred) {
		b.request.Body.Close()
	}
}

// heldBody is the original body as one attempt sees it.
type heldBody struct {
	*replayedBody
	closeDeferred bool
}

func (h *heldBody) Read(p []byte) (int, error) {
	h.mu.Lock()
	h.read = true
	h.mu.Unlock()
	return h.request.Body.Read(p)
}

func (h *heldBody) Close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closeDeferred = !h.read && !h.released; h.closeDeferred || h.holder != h {
		return nil
	}
	return h.request.Body.Close()
}
