package eureka

// What eurekad adds to Eureka's API. Clients that do not know these names lose nothing.
const (
	// ConsistencyHeader chooses a read's mode in a request, and names the one that it got in a reply.
	ConsistencyHeader = "X-Eureka-Consistency"
	// RevisionHeader is the count of changes to the registry that a reply shows.
	RevisionHeader = "X-Eureka-Revision"
	// ClusterHeader names, in a reply, the cluster whose changes the revision counts. In a request to resume a watch
	// it names the cluster of Last-Event-ID, so that another one starts with a snapshot.
	ClusterHeader = "X-Eureka-Cluster"
	// ErrorHeader names the cause of an error whose body must stay empty.
	ErrorHeader = "X-Eureka-Error"
)

// The names of the server-sent events of /v1/watch. A snapshot's data is a JSON applications document, that of
// the others a JSON instance document. An event's id is its revision.
const (
	EventSnapshot   = "snapshot"
	EventRegistered = "registered"
	EventChanged    = "changed"
	EventCancelled  = "cancelled"
	EventExpired    = "expired"
)
