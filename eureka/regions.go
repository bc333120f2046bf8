package eureka

// NoRegion, as the regions parameter of a list, asks for the server's own instances alone. Without the parameter,
// a server with transparent fallback would add those of every region that it follows.
const NoRegion = "none"
