package eureka

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
)

// xmlReader stands just inside the element whose start it read last.
type xmlReader struct {
	decoder *xml.Decoder
	attrs   []xml.Attr
	depth   int
}

func newXMLReader(data []byte) *xmlReader {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.TrimSpace(data)))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		// A declaration that could be read this far is no longer UTF-16. .NET writes this label on any string.
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	return &xmlReader{decoder: decoder}
}

// content reads to the end of the current element, or of the document.
func (r *xmlReader) content(child func([]byte) error, text func([]byte)) error {
	if r.depth++; r.depth > MaxDepth+1 {
		return errTooDeep
	}
	defer func() { r.depth-- }()
	for {
		token, err := r.decoder.Token()
		if errors.Is(err, io.EOF) { // An unclosed element is a syntax error, not EOF.
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			if space := token.Name.Space; space != "" && !strings.ContainsAny(space, ":/") {
				name = space + ":" + name // a metadata key with a colon, as stock writes it
			}
			r.attrs = token.Attr
			if err := child([]byte(name)); err != nil {
				return err
			}
		case xml.CharData:
			text(token)
		case xml.EndElement:
			return nil
		}
	}
}

func (r *xmlReader) document(each func([]byte) error) error { return r.fields(each) }

func (r *xmlReader) fields(each func([]byte) error) error { return r.content(each, func([]byte) {}) }

func (r *xmlReader) items(each func() error) error { return each() }

func (r *xmlReader) text() (string, bool, error) {
	var b strings.Builder
	err := r.content(
		func([]byte) error { return errors.New("want text, not an element") },
		func(text []byte) { b.Write(text) })
	return b.String(), true, err
}

func (r *xmlReader) port() (number, enabled string, err error) {
	for _, attr := range r.attrs {
		if strings.EqualFold(attr.Name.Local, "enabled") {
			enabled = attr.Value
		}
	}
	number, _, err = r.text()
	return number, enabled, err
}

func (*xmlReader) key(name []byte) string { return unescapeXMLName(string(name)) }

func (r *xmlReader) skip() error { return r.fields(func([]byte) error { return r.skip() }) }
