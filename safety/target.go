package safety

import (
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

const (
	maxHostBytes = 253
	// maxURLBytes bounds a URL up to its query, which no rule reads.
	maxURLBytes = 32 << 10
)

var (
	errNotURL  = errors.New("not an absolute URL")
	errTooLong = errors.New("longer than 32 KiB before its query")
	errNotHost = errors.New("not a host name or address")
)

// target is where a URL leads, in the one spelling that rules are compared with.
type target struct {
	scheme string
	host   string     // lower-case ASCII without a trailing dot, or an address without brackets
	addr   netip.Addr // valid if host is an address
	port   uint16
	path   string // "" when only the connection is known
}

// defaultPort returns 0 for a scheme that may not leave the machine.
func defaultPort(scheme string) uint16 {
	switch scheme {
	case "http", "ws":
		return 80
	case "https", "wss":
		return 443
	}
	return 0
}

// parseTarget reads a URL as a browser does. For a scheme without a default
// port, only scheme and path are set.
func parseTarget(url string) (target, error) {
	if end := strings.IndexAny(url, "?#"); end >= 0 {
		// The mark stays, so that spaces before it are not trimmed as trailing.
		url = url[:end+1]
	}
	if len(url) > maxURLBytes {
		return target{}, errTooLong
	}
	if t, ok := parsePlain(url); ok {
		return t, nil
	}
	return parseStandard(url)
}

// parsePlain reads the URLs that the standard's parser would leave unchanged,
// which is nearly all of them, in a small fraction of its time.
func parsePlain(url string) (t target, ok bool) {
	scheme, rest, _ := strings.Cut(strings.TrimRight(url, "?#"), "://")
	t = target{scheme: scheme, port: defaultPort(scheme), path: "/"}
	if t.port == 0 {
		return t, false
	}
	if slash := strings.IndexByte(rest, '/'); slash >= 0 {
		rest, t.path = rest[:slash], rest[slash:]
	}
	host, port, hasPort := strings.Cut(rest, ":")
	if hasPort {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil {
			return t, false
		}
		t.port = uint16(number)
	}
	t.host = host
	if !isPlainName(host) {
		var err error
		if t.addr, err = netip.ParseAddr(host); err != nil {
			return t, false
		}
	}
	return t, isPlainPath(t.path)
}

// isPlainName reports whether host is a name that needs no mapping and cannot
// be a number in disguise.
func isPlainName(host string) bool {
	label := 0
	for i := range len(host) {
		switch c := host[i]; {
		case c == '.' && i > label:
			label = i + 1
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9', c == '-', c == '_':
		default:
			return false
		}
	}
	return label < len(host) && host[label] >= 'a' && len(host) <= maxHostBytes && !strings.Contains(host, "xn--")
}

func isPlainPath(path string) bool {
	for i := range len(path) {
		switch c := path[i]; c {
		case '\\', '"', '<', '>', '^', '`', '{', '|', '}':
			return false
		default:
			if c <= ' ' || c > '~' {
				return false
			}
		}
	}
	return !strings.Contains(path, "/.") && !strings.Contains(path, "%2e") && !strings.Contains(path, "%2E")
}

// parseStandard follows https://url.spec.whatwg.org/#url-parsing.
func parseStandard(url string) (target, error) {
	parsed, err := whatwg.Parse(url)
	if err != nil {
		return target{}, errNotURL
	}
	t := target{scheme: parsed.Scheme(), port: defaultPort(parsed.Scheme()), path: parsed.Pathname()}
	if t.port == 0 {
		return t, nil
	}
	if port, err := strconv.ParseUint(parsed.Port(), 10, 16); err == nil {
		t.port = uint16(port)
	}
	t.host = strings.TrimRight(strings.Trim(parsed.Hostname(), "[]"), ".")
	if addr, err := netip.ParseAddr(t.host); err == nil {
		t.addr = addr.Unmap()
		t.host = t.addr.String()
	}
	if t.host == "" || len(t.host) > maxHostBytes {
		return target{}, errNotHost
	}
	return t, nil
}

// parseHost reads a bare name or address, in any spelling that a URL allows.
func parseHost(host string) (target, error) {
	if isPlainName(host) {
		return target{host: host}, nil
	}
	if strings.ContainsAny(host, "/\\@?#*, \t\r\n") {
		return target{}, errNotHost
	}
	t, err := parseTarget("http://" + net.JoinHostPort(host, "80"))
	if err != nil {
		return target{}, errNotHost
	}
	return target{host: t.host, addr: t.addr}, nil
}

func (t target) hostPort() string {
	return net.JoinHostPort(t.host, strconv.Itoa(int(t.port)))
}

// origin is spelled as a browser spells it, without a default port.
func (t target) origin() string {
	if t.port == defaultPort(t.scheme) {
		return t.scheme + "://" + strings.TrimSuffix(t.hostPort(), ":"+strconv.Itoa(int(t.port)))
	}
	return t.scheme + "://" + t.hostPort()
}

// originOf returns the origin of a web URL, or "" if it has none.
func originOf(url string) string {
	t, err := parseTarget(url)
	if err != nil || t.host == "" {
		return ""
	}
	return t.origin()
}

// parentDomain drops a name's first label; it returns "" after the last.
func parentDomain(host string) string {
	_, parent, _ := strings.Cut(host, ".")
	return parent
}
