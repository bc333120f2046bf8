package eureka

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type jsonReader struct {
	jsontext.Decoder
	texts strings.Builder
}

func newJSONReader(data []byte) *jsonReader {
	r := new(jsonReader)
	r.Reset(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	return r
}

// textBlock is about what one instance's texts take. They share an allocation, which any of them keeps alive.
const textBlock = 512

func (r *jsonReader) keep(text []byte) string {
	if r.texts.Cap()-r.texts.Len() < len(text) {
		r.texts.Reset()
		r.texts.Grow(max(textBlock, len(text)))
	}
	r.texts.Write(text)
	return r.texts.String()[r.texts.Len()-len(text):]
}

// plainValue reads a name, string, number or literal, without its quotes and escapes. It is valid until the next read.
func (r *jsonReader) plainValue() ([]byte, error) {
	value, err := r.ReadValue()
	switch {
	case err != nil || value[0] != '"':
		return value, err
	case bytes.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1], nil
	}
	return jsontext.AppendUnquote(nil, value)
}

func (r *jsonReader) document(each func([]byte) error) error {
	if err := r.fields(each); err != nil {
		return err
	}
	if _, err := r.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("there is more after the end of the JSON document")
	}
	return nil
}

func (r *jsonReader) fields(each func([]byte) error) error {
	token, err := r.ReadToken()
	switch {
	case err != nil:
		return err
	case token.Kind() == 'n', token.Kind() == '"' && token.String() == "":
		return nil
	case token.Kind() == '[' && r.PeekKind() == ']': // PHP's and Lua's empty map
		return r.discard()
	case token.Kind() != '{':
		return errors.New("want a JSON object")
	}
	for r.PeekKind() != '}' {
		name, err := r.plainValue()
		if err != nil {
			return err
		}
		if err := each(name); err != nil {
			return err
		}
	}
	return r.discard()
}

func (r *jsonReader) items(each func() error) error {
	switch r.PeekKind() {
	case 'n':
		return r.discard()
	case '[':
	default:
		return each()
	}
	err := r.discard()
	for err == nil && r.PeekKind() != ']' {
		err = each()
	}
	if err != nil {
		return err
	}
	return r.discard()
}

func (r *jsonReader) text() (string, bool, error) {
	switch r.PeekKind() {
	case 'n':
		return "", false, r.discard()
	case '{', '[':
		return "", false, errors.New("want a string, number or boolean, not an object or array")
	}
	value, err := r.plainValue()
	return r.keep(value), err == nil, err
}

func (r *jsonReader) port() (number, enabled string, err error) {
	if r.PeekKind() != '{' {
		number, _, err = r.text()
		return number, "", err
	}
	err = r.fields(func(name []byte) (err error) {
		switch {
		case string(name) == "$":
			number, _, err = r.text()
		case bytes.EqualFold(bytes.TrimPrefix(name, []byte("@")), []byte("enabled")):
			enabled, _, err = r.text()
		default:
			err = r.skip()
		}
		return err
	})
	return number, enabled, err
}

func (r *jsonReader) key(name []byte) string { return r.keep(name) }

func (r *jsonReader) skip() error {
	for depth := r.StackDepth(); ; {
		if err := r.discard(); err != nil || r.StackDepth() <= depth {
			return err
		}
		if r.StackDepth() > MaxDepth {
			return errTooDeep
		}
	}
}

func (r *jsonReader) discard() error {
	_, err := r.ReadToken()
	return err
}
