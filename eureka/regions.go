package eureka

// NoRegion is the regions parameter with which a list asks for the server's own instances alone.
// Without it, a server with transparent fallback would add those of every region that it follows.
const NoRegion = "none"
