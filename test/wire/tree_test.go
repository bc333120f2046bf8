package wire

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// node is a part of a document in either format. An XML attribute is a child named @name. A JSON array is its
// items, each under the array's name, and a child named name[] that tells it from a single object.
type node struct {
	name     string
	kind     string // the JSON type, or "element"
	text     string
	children []*node
}

// parse returns a nameless node that holds the document. What is neither JSON nor XML is its text.
func parse(mediaType string, data []byte) (*node, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("the body is not UTF-8")
	}
	switch mediaType {
	case jsonType:
		var value any
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		err := decoder.Decode(&value)
		return fromJSON("", value), errors.Join(err, nothingAfter(data, decoder.InputOffset()))
	case xmlType:
		var root element
		decoder := xml.NewDecoder(bytes.NewReader(data))
		err := decoder.Decode(&root)
		return &node{children: []*node{root.node()}}, errors.Join(err, nothingAfter(data, decoder.InputOffset()))
	}
	return &node{text: string(data)}, nil
}

func nothingAfter(data []byte, end int64) error {
	if rest := bytes.TrimSpace(data[end:]); len(rest) > 0 {
		return fmt.Errorf("%.80q follows the document", rest)
	}
	return nil
}

func fromJSON(name string, value any) *node {
	object, isObject := value.(map[string]any)
	if !isObject {
		return &node{name: name, kind: fmt.Sprintf("%T", value), text: fmt.Sprint(value)}
	}
	n := &node{name: name, kind: "object"}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		items, isArray := object[key].([]any)
		if isArray {
			n.children = append(n.children, &node{name: key + "[]"})
		} else {
			items = []any{object[key]}
		}
		for _, item := range items {
			n.children = append(n.children, fromJSON(key, item))
		}
	}
	return n
}

type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Text     string     `xml:",chardata"`
	Children []element  `xml:",any"`
}

func (e element) node() *node {
	n := &node{name: qualified(e.XMLName), kind: "element", text: e.Text}
	for _, attr := range e.Attrs {
		n.children = append(n.children, &node{name: "@" + qualified(attr.Name), text: attr.Value})
	}
	slices.SortFunc(n.children, byName)
	for _, child := range e.Children {
		n.text = strings.TrimSpace(n.text)
		n.children = append(n.children, child.node())
	}
	return n
}

func qualified(name xml.Name) string { return strings.TrimPrefix(name.Space+":", ":") + name.Local }

func byName(a, b *node) int { return strings.Compare(a.name, b.name) }

// all returns the nodes at the end of a path of names.
func (n *node) all(path ...string) (found []*node) {
	if len(path) == 0 {
		return []*node{n}
	}
	for _, child := range n.children {
		if child.name == path[0] {
			found = append(found, child.all(path[1:]...)...)
		}
	}
	return found
}

// field returns the text of the first node at the end of a path, or "".
func (n *node) field(path ...string) string {
	if found := n.all(path...); len(found) > 0 {
		return found[0].text
	}
	return ""
}

// differences lists every way in which got is not want.
func differences(where string, want, got *node) (found []string) {
	if want.kind != got.kind || want.text != got.text {
		found = append(found, fmt.Sprintf("%s: got %s %.400q, want %s %.400q", where, got.kind, got.text, want.kind, want.text))
	}
	if wanted, names := want.names(), got.names(); !slices.Equal(wanted, names) {
		return append(found, fmt.Sprintf("%s: got children %q, want %q", where, names, wanted))
	}
	for i, child := range want.children {
		found = append(found, differences(where+"/"+child.name, child, got.children[i])...)
	}
	return found
}

func (n *node) names() (names []string) {
	for _, child := range n.children {
		names = append(names, child.name)
	}
	return names
}
