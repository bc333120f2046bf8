package eureka

// Format is one of the two encodings of Eureka's documents.
type Format uint8

// The formats. XML is the default on the wire.
const (
	XML Format = iota
	JSON
)

// MediaType returns the format's Content-Type.
func (f Format) MediaType() string {
	if f == JSON {
		return "application/json"
	}
	return "application/xml"
}

func (f Format) pick(json, xml string) string {
	if f == JSON {
		return json
	}
	return xml
}
