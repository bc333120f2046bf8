package springconfig

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/magiconair/properties"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileSize = 1 << 20  // far above any file that a person keeps
	maxFlatSize = 16 << 20 // of a file's keys and values in full, which YAML's aliases can multiply
	maxKeySize  = 1024     // also ends an alias that contains itself
)

// property is one key and its text, with placeholders unresolved. A list is its items joined by commas, which Spring
// reads the same way.
type property struct {
	key, text string
	file      string // "" for an environment variable
}

// document is the part of a file between two separators.
type document []*property

// parsers holds a parser for each extension, in the order in which Spring lets them override each other.
var parsers = []struct {
	extension string
	parse     func(data []byte) ([]document, error)
}{{".yaml", parseYAML}, {".yml", parseYAML}, {".properties", parseProperties}}

func readFile(path string) ([]document, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	documents, err := parse(path, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return documents, nil
}

func parse(path string, data []byte) ([]document, error) {
	if len(data) > maxFileSize {
		return nil, errors.New("the file is larger than 1 MiB")
	}
	for _, parser := range parsers {
		if strings.EqualFold(filepath.Ext(path), parser.extension) {
			documents, err := parser.parse(data)
			for i := range documents {
				documents[i] = documents[i].joinLists(path)
			}
			return documents, err
		}
	}
	return nil, errors.New("the name must end in .yml, .yaml or .properties")
}

var listIndex = regexp.MustCompile(`\[\d*]$`)

// joinLists turns key[0], key[1] and so on into one property, and gives each property its file.
func (d document) joinLists(file string) (joined document) {
	items := map[string][]string{}
	for _, p := range d {
		key := listIndex.ReplaceAllString(p.key, "")
		if items[key] == nil {
			joined = append(joined, &property{key: key, file: file})
		}
		if key == p.key {
			items[key] = nil
		}
		items[key] = append(items[key], p.text)
	}
	for _, p := range joined {
		p.text = strings.Join(items[p.key], ",")
	}
	return joined
}

var documentSeparator = regexp.MustCompile(`(?m)^[#!]---[ \t]*$`)

func parseProperties(data []byte) (documents []document, err error) {
	// Spring reads these files as Latin-1.
	text, _, err := transform.String(unicode.BOMOverride(charmap.ISO8859_1.NewDecoder()), string(data))
	if err != nil {
		return nil, err
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	for _, part := range documentSeparator.Split(text, -1) {
		loaded, err := loader.LoadBytes([]byte(part + "\n"))
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", len(documents)+1, err)
		}
		var d document
		for _, key := range loaded.Keys() {
			text, _ := loaded.Get(key)
			d = append(d, &property{key: key, text: text})
		}
		documents = append(documents, d)
	}
	return documents, nil
}

func parseYAML(data []byte) (documents []document, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	flat := flattener{room: maxFlatSize}
	for {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		top := root.Content[0]
		if top.Tag == "!!null" {
			continue
		}
		if top.Kind != yaml.MappingNode {
			return nil, fmt.Errorf("line %d: want keys and values, such as server.port: 8761", top.Line)
		}
		flat.document = nil
		if err := flat.add("", top, 0); err != nil {
			return nil, err
		}
		documents = append(documents, flat.document)
	}
}

// flattener turns YAML's tree into dotted keys.
type flattener struct {
	document document
	room     int
}

func (f *flattener) add(key string, node *yaml.Node, depth int) error {
	const nodeCost = 16
	if f.room -= nodeCost + len(key) + len(node.Value); f.room < 0 || len(key) > maxKeySize || depth > maxKeySize {
		return fmt.Errorf("line %d: the keys nest too deeply, or aliases repeat too much", node.Line)
	}
	switch {
	case node.Kind == yaml.AliasNode:
		return f.add(key, node.Alias, depth+1)
	case node.Kind == yaml.MappingNode:
		return f.addMapping(key, node, depth+1)
	case node.Kind == yaml.SequenceNode && len(node.Content) > 0:
		for i, item := range node.Content {
			if err := f.add(fmt.Sprintf("%s[%d]", key, i), item, depth+1); err != nil {
				return err
			}
		}
	case node.Tag == "!!null":
		f.document = append(f.document, &property{key: key})
	default:
		f.document = append(f.document, &property{key: key, text: node.Value})
	}
	return nil
}

func (f *flattener) addMapping(prefix string, node *yaml.Node, depth int) error {
	entries, err := f.entries(node, depth)
	if err != nil {
		return err
	}
	for entry := range slices.Chunk(entries, 2) {
		key := entry[0].Value
		if prefix != "" && !strings.HasPrefix(key, "[") {
			key = "." + key
		}
		if err := f.add(prefix+key, entry[1], depth); err != nil {
			return err
		}
	}
	return nil
}

// entries returns a mapping's keys and values in turn, with those that it merges in by << and does not set itself.
func (f *flattener) entries(node *yaml.Node, depth int) (entries []*yaml.Node, err error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if f.room -= 1 + len(node.Content); node.Kind != yaml.MappingNode || f.room < 0 || depth > maxKeySize {
		return nil, fmt.Errorf("line %d: << must merge in a mapping of modest size, other than itself", node.Line)
	}
	var merged []*yaml.Node
	seen := map[string]bool{}
	for entry := range slices.Chunk(node.Content, 2) {
		switch key, value := entry[0], entry[1]; {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case seen[key.Value]:
			return nil, fmt.Errorf("line %d: %q is set twice", key.Line, key.Value)
		default:
			seen[key.Value], entries = true, append(entries, entry...)
		}
	}
	for _, source := range merged {
		inherited, err := f.entries(source, depth+1)
		if err != nil {
			return nil, err
		}
		f.room -= len(inherited)
		for entry := range slices.Chunk(inherited, 2) {
			if !seen[entry[0].Value] {
				seen[entry[0].Value], entries = true, append(entries, entry...)
			}
		}
	}
	return entries, nil
}
