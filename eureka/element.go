package eureka

// ElementName returns the name of the XML element that holds a metadata key. Prometheus makes its labels from that.
func ElementName(key string) string { return escapeXMLName(key) }
