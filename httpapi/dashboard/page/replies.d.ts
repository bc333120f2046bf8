// The node's replies, as /v1/openapi.json describes them. Only the type checker reads this file.

export type Status = 'UP' | 'STARTING' | 'OUT_OF_SERVICE' | 'DOWN' | 'UNKNOWN';
export type Counts = Record<Status, number>;
export type Health = 'down' | 'degraded' | 'healthy';

export interface Member { id: string; address: string; voter: boolean; replica?: boolean; reachable: boolean; lag: number }
export interface Cluster { node: string; leader: string; term: number; members: Member[] }
export interface NodeState {
  time: number;
  cluster: Cluster;
  consistency: 'strict' | 'available' | 'local';
  hasState: boolean;
  counts: Counts;
  user: { name: string; role: 'read' | 'register' | 'operate'; apps?: string[] };
}

export interface Hold { reason: string; via?: string; seconds?: number }
export interface Expiry { leases: number; late: number; held: number; selfPreservation: boolean; holds: Hold[] }
export interface Bridge {
  bridged: number;
  direct: number;
  peers: { url: string; reachable: boolean; queued: number; error?: string }[];
}
export interface Regions { regions: { name: string; reachable: boolean; instances: number; synced?: string; error?: string }[] }
export interface Sample { time: number; instances: number; up: number; expiries: number; renewals: number | null; expected: number | null }

/** What every view may use. A part is missing while it is unknown, or switched off. */
export interface Facts { node: NodeState; samples?: Sample[]; expiry?: Expiry; bridge?: Bridge; regions?: Regions }

export interface App { name: string; health: Health; counts: Counts; zones: { name: string; up: number; total: number }[]; moreZones: number }
export interface AppList { total: number; healths: Record<Health, number>; apps: App[] }

export interface Row {
  app: string; id: string; status: Status; override?: Status; address: string; zone: string;
  registered: number; renewed: number; late: boolean;
}
export interface InstanceList { total: number; counts: Counts; instances: Row[] }
export interface Port { $: number; '@enabled': string }
export interface Instance extends Row {
  reported: Status;
  lease: number;
  via: string;
  document: {
    hostName: string; ipAddr: string; port: Port; securePort: Port;
    vipAddress?: string; secureVipAddress?: string; appGroupName?: string; asgName?: string;
    homePageUrl?: string; statusPageUrl?: string; healthCheckUrl?: string; secureHealthCheckUrl?: string;
    metadata: Record<string, string>;
    dataCenterInfo: { name: string; metadata?: Record<string, string> };
    leaseInfo: { renewalIntervalInSecs: number; serviceUpTimestamp: number };
  };
}

export interface HistoryEvent {
  revision: number; time: string; kind: string; app: string; id: string; status: Status; detail?: string;
  by: { user?: string; address?: string; agent?: string; via?: string };
}
export interface EventList { events: HistoryEvent[]; more: boolean; keptSince?: string }

export type Query = Record<string, string | number | undefined>;
export type Child = Node | string | false | undefined | Child[];
/** A view fetches what it shows, and returns how to draw it. */
export type View = (query: Record<string, string>) => Promise<(facts: Facts) => { title: string; body: Child }>;
