package eureka

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

type jsonReader struct{ *jsontext.Decoder }

func newJSONReader(data []byte) jsonReader {
	return jsonReader{jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))}
}

func (r jsonReader) document(each func([]byte) error) error {
	if err := r.fields(each); err != nil {
		return err
	}
	if _, err := r.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("there is more after the end of the JSON document")
	}
	return nil
}

func (r jsonReader) fields(each func([]byte) error) error {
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
		quoted, err := r.ReadValue()
		if err != nil {
			return err
		}
		name := quoted[1 : len(quoted)-1]
		if bytes.IndexByte(name, '\\') >= 0 {
			if name, err = jsontext.AppendUnquote(nil, quoted); err != nil {
				return err
			}
		}
		if err := each(name); err != nil {
			return err
		}
	}
	return r.discard()
}

func (r jsonReader) items(each func() error) error {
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

func (r jsonReader) text() (string, bool, error) {
	token, err := r.ReadToken()
	if err != nil {
		return "", false, err
	}
	switch token.Kind() {
	case 'n':
		return "", false, nil
	case '{', '[':
		return "", false, errors.New("want a string, number or boolean, not an object or array")
	default:
		return token.String(), true, nil
	}
}

func (r jsonReader) port() (number, enabled string, err error) {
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

func (jsonReader) key(name []byte) string { return string(name) }

func (r jsonReader) skip() error {
	for depth := r.StackDepth(); ; {
		if err := r.discard(); err != nil || r.StackDepth() <= depth {
			return err
		}
		if r.StackDepth() > MaxDepth {
			return errTooDeep
		}
	}
}

func (r jsonReader) discard() error {
	_, err := r.ReadToken()
	return err
}
