package configs

import (
	"time"

	"glovebox/runtime"
	"glovebox/safety"
)

// The structs below are the one definition of a config file: the strict
// reader, the environment variables, the JSON Schema and docs/config.md derive from them.

type fileSettings struct {
	Schema   string              `json:"$schema,omitempty" jsonschema:"The schema, for editors."`
	Profile  string              `json:"profile,omitempty" jsonschema:"The profile to use when --profile is absent."`
	Profiles map[string]Settings `json:"profiles,omitempty"`
}

// Settings is one profile as a file spells it.
type Settings struct {
	Extends     string            `json:"extends,omitempty" jsonschema:"The profile to start from: one in this file, or default, readonly, local or full. Without it, default."`
	Permission  safety.Permission `json:"permission" jsonschema:"What an agent may do. --read-only lowers it to readonly."`
	Network     network           `json:"network,omitzero" jsonschema:"Where pages, their resources and fetch may connect."`
	Limits      limits            `json:"limits,omitzero" jsonschema:"What runs and sessions may use. A call or a query can lower a limit and never raise it."`
	Rates       rates             `json:"rates,omitzero" jsonschema:"Over a rate, a tool call fails as throttled, with the time to wait; a call inside a run waits. Each process counts separately."`
	PageJS      pageJS            `json:"page_js,omitzero" jsonschema:"Rules for the JavaScript that an agent runs in a page."`
	Secrets     []safety.Secret   `json:"secrets,omitempty" jsonschema:"Values that an agent uses by name and never sees. Each has one of env, file and keyring."`
	State       string            `json:"state,omitempty" jsonschema:"A saved sign-in that sessions start from."`
	AllowStates []string          `json:"allow_states,omitempty" jsonschema:"Other saved sign-ins that an agent may ask for."`
	TestOrigins []string          `json:"test_origins,omitempty" jsonschema:"Loopback origins whose protected fields take literal values, to test your own sign-in page."`
	OutputDir   path              `json:"output_dir,omitempty" jsonschema:"Where downloads and exported rows go."`
	UploadDirs  []path            `json:"upload_dirs,omitempty" jsonschema:"Folders whose files an agent may upload."`
	Browser     browser           `json:"browser,omitzero" jsonschema:"How Chrome is run."`
	Healing     bool              `json:"healing" jsonschema:"Whether saved scripts learn their elements and find them again when a selector fails."`
	History     history           `json:"history,omitzero" jsonschema:"How much of a profile's runs is kept."`
	Approvals   approvals         `json:"approvals,omitzero" jsonschema:"How a person is asked about a write."`
	Webhook     webhook           `json:"webhook,omitempty" jsonschema:"An http or https URL that is told when a scheduled run emits rows or fails, and when a write waits for approval."`
}

type network struct {
	Allow          []string  `json:"allow,omitempty" jsonschema:"If set, nothing else is reached, by pages or by their images, scripts and frames. It lifts neither the private nor the sensitive rule."`
	Deny           []string  `json:"deny,omitempty" jsonschema:"Never reached, whatever else allows it."`
	DenyFiles      []path    `json:"deny_files,omitempty" jsonschema:"Files of up to 256 MiB, with one domain on a line or in hosts format. # starts a comment. Each domain is denied with its subdomains."`
	AllowPrivate   []string  `json:"allow_private,omitempty" jsonschema:"Hosts that may have a loopback, private, link-local or reserved address. The port is optional. --allow-private adds to it."`
	AllowSensitive []string  `json:"allow_sensitive,omitempty" jsonschema:"Exceptions to the banking, payment and crypto block."`
	SignedInAllow  []string  `json:"signed_in_allow,omitempty" jsonschema:"Hosts that a run may address beside the sites of the sign-in that it has used. * turns confinement off, as does a network.allow list."`
	Resolve        []string  `json:"resolve,omitempty" jsonschema:"Fixed addresses, like shop.test=127.0.0.1. The address is still checked."`
	Proxy          proxyList `json:"proxy,omitempty" jsonschema:"An upstream proxy, or a list of them: http, https or socks5 URLs, with an optional user:password@. A session keeps one, and a crawl spreads over all. It replaces an inherited list. HTTP_PROXY and its like are not used."`
	ProxyBypass    []string  `json:"proxy_bypass,omitempty" jsonschema:"Hosts that are reached without the upstream proxy."`
	ProxyResolves  bool      `json:"proxy_resolves,omitempty" jsonschema:"Send host names to the upstream proxy, which must then block private addresses itself. Otherwise it gets checked addresses, and a name only for plain HTTP that it refuses to tunnel."`
	ExtraCA        []path    `json:"extra_ca,omitempty" jsonschema:"PEM files of authorities, or of sites' self-signed certificates, to trust beside the system's."`

	ClientCerts []safety.ClientCert `json:"client_certs,omitempty" jsonschema:"Certificates that Chrome and fetch present to sites that ask for one."`

	Writes      safety.WriteMode `json:"writes,omitempty" jsonschema:"What becomes of a request that may change something, unless a list covers it: allow, ask a person, or deny. Without it, allow."`
	AllowWrites []string         `json:"allow_writes,omitempty" jsonschema:"Writes that are sent without asking, like POST shop.example/search or WS shop.example."`
	AskWrites   []string         `json:"ask_writes,omitempty" jsonschema:"Writes that are held until a person allows them. It wins over allow_writes."`
	DenyWrites  []string         `json:"deny_writes,omitempty" jsonschema:"Writes that are never sent. It wins over the other lists."`
}

type limits struct {
	Fuel          count    `json:"fuel,omitempty" jsonschema:"Units of work in one run."`
	FuelBurst     count    `json:"fuel_burst,omitempty" jsonschema:"Units of work between two waits on a page, the network or a timer."`
	Memory        size     `json:"memory,omitempty" jsonschema:"A guest's memory."`
	Timeout       duration `json:"timeout,omitempty" jsonschema:"A run's wall time."`
	Sessions      count    `json:"sessions,omitempty" jsonschema:"Open sessions in one process."`
	Input         size     `json:"input,omitempty" jsonschema:"A run's input."`
	Result        size     `json:"result,omitempty" jsonschema:"A run's result, and one emitted row."`
	Logs          size     `json:"logs,omitempty" jsonschema:"A run's log lines."`
	Message       size     `json:"message,omitempty" jsonschema:"The arguments of one host call, and its reply."`
	HostCalls     count    `json:"host_calls,omitempty" jsonschema:"Host calls in one run."`
	CallsInFlight count    `json:"calls_in_flight,omitempty" jsonschema:"Host calls and timers that are pending at once."`
	Documents     count    `json:"documents,omitempty" jsonschema:"Parsed documents that the host holds for a run."`
	HeldBytes     size     `json:"held_bytes,omitempty" jsonschema:"The size of each of: those documents, unread replies and their arguments, and the rows kept for a report."`
	Tabs          count    `json:"tabs,omitempty" jsonschema:"Tabs that a run has open."`
	State         size     `json:"state,omitempty" jsonschema:"One saved script's persistent state."`
	RunsPerDay    count    `json:"runs_per_day,omitempty" jsonschema:"Runs of any kind from one midnight UTC to the next. No limit if absent."`
}

type rates struct {
	Client safety.Rate `json:"client,omitzero" jsonschema:"One client's calls, with its runs' host calls."`
	Host   safety.Rate `json:"host,omitzero" jsonschema:"Navigations and fetches to one host, without a page's own resources."`
}

type pageJS struct {
	DenyPatterns []string `json:"deny_patterns,omitempty" jsonschema:"Regular expressions (RE2) that page JS must not match."`
}

const defaultSessions = 10

func defaultLimits() limits {
	l := runtime.DefaultLimits()
	return limits{
		Fuel: count(l.Fuel), FuelBurst: count(l.FuelBurst), Memory: size(l.Memory), Timeout: duration(l.Timeout),
		Input: size(l.Input), Result: size(l.Result), Logs: size(l.Logs), Message: size(l.Message),
		HostCalls: count(l.HostCalls), CallsInFlight: count(l.CallsInFlight),
		Documents: count(l.Documents), HeldBytes: size(l.HeldBytes), Tabs: count(l.Tabs),
		Sessions: defaultSessions, State: defaultStateBytes,
	}
}

func (l limits) forRun() runtime.Limits {
	return runtime.Limits{
		Fuel: uint64(l.Fuel), FuelBurst: uint64(l.FuelBurst), Memory: uint64(l.Memory), Timeout: time.Duration(l.Timeout),
		Input: int(l.Input), Result: int(l.Result), Logs: int(l.Logs), Message: int(l.Message),
		HostCalls: int(l.HostCalls), CallsInFlight: int(l.CallsInFlight),
		Documents: int(l.Documents), HeldBytes: int(l.HeldBytes), Tabs: int(l.Tabs),
	}
}

func (s *Settings) rules() safety.Rules {
	n := s.Network
	return safety.Rules{
		Permission: s.Permission,
		Allow:      n.Allow, Deny: n.Deny, DenyFiles: pathStrings(n.DenyFiles),
		AllowPrivate: n.AllowPrivate, AllowSensitive: n.AllowSensitive, SignedInAllow: n.SignedInAllow, Resolve: n.Resolve,
		Proxies: n.Proxy.urls(), ProxyBypass: n.ProxyBypass, ProxyResolves: n.ProxyResolves, ExtraCA: pathStrings(n.ExtraCA), ClientCerts: n.ClientCerts,
		Writes:  safety.WriteRules{Default: n.Writes, Allow: n.AllowWrites, Ask: n.AskWrites, Deny: n.DenyWrites},
		Secrets: s.Secrets, TestOrigins: s.TestOrigins, DenyPatterns: s.PageJS.DenyPatterns,
		ClientRate: s.Rates.Client, HostRate: s.Rates.Host,
	}
}
