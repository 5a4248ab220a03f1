package safety

import (
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/idna"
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

// target is where a URL leads, in the canonical form that rules are compared with.
type target struct {
	scheme string
	host   string     // lower-case ASCII without a trailing dot, or an address without brackets
	addr   netip.Addr // valid if host is an address
	port   uint16
	path   string // without dot segments; "" when only the connection is known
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
	// The standard's parser takes 100 ns a character, so it gets only the URLs that need it.
	scheme, rest, _ := strings.Cut(strings.TrimRight(url, "?#"), "://")
	end := strings.IndexAny(rest, `/\`)
	if end < 0 {
		end = len(rest)
	}
	scheme = lowerASCII(scheme)
	// The standard drops tabs, line breaks, trailing spaces and further slashes.
	needsCleaning := end == 0 || strings.HasSuffix(url, " ") || strings.ContainsFunc(url, isControl)
	if defaultPort(scheme) == 0 || needsCleaning {
		return parseStandard(url)
	}
	t, ok := parsePlain(scheme, rest[:end])
	if !ok {
		var err error
		if t, err = parseStandard(scheme + "://" + rest[:end] + "/"); err != nil {
			return t, err
		}
	}
	t.path = resolveDots(strings.ReplaceAll(rest[end:], `\`, "/"))
	return t, nil
}

func isControl(r rune) bool { return r < ' ' }

// lowerASCII leaves other letters alone: IDNA maps some of them otherwise than Unicode does.
func lowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, text)
}

// parsePlain reads an authority whose host is a well-formed name or a dotted IPv4 address.
func parsePlain(scheme, authority string) (t target, ok bool) {
	host, port, hasPort := strings.Cut(authority[strings.LastIndexByte(authority, '@')+1:], ":")
	host = lowerASCII(strings.TrimSuffix(host, "."))
	t = target{scheme: scheme, host: host, port: defaultPort(scheme)}
	if hasPort {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil {
			return t, false
		}
		t.port = uint16(number)
	}
	if isPlainName(host) {
		return t, true
	}
	var err error
	if t.addr, err = netip.ParseAddr(host); err == nil {
		return t, true
	}
	// Lookup accepts fewer names than the standard does, and maps them alike.
	t.host, err = idna.Lookup.ToASCII(host)
	return t, err == nil && isName(t.host)
}

// isPlainName reports whether host is a name that needs no mapping.
func isPlainName(host string) bool { return isName(host) && !strings.Contains(host, "xn--") }

// isName reports whether host is a lower-case ASCII name, and not an address in another notation.
func isName(host string) bool {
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
	return label < len(host) && host[label] >= 'a' && len(host) <= maxHostBytes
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

// OriginOf returns the origin of a web URL, or "" if it has none.
func OriginOf(url string) string {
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
