package writes

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glovebox/internal/dev/must"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

// request reads "METHOD URL", and then on lines of their own any headers, and after an empty line the body.
func request(text string) Request {
	head, body, _ := strings.Cut(text, "\n\n")
	lines := strings.Split(head, "\n")
	method, url, _ := strings.Cut(lines[0], " ")
	r := Request{Method: method, URL: url, Header: http.Header{}, Body: []byte(body), Source: FromScript}
	if strings.HasPrefix(url, "/") {
		r.URL = "https://shop.test" + url
	}
	if method == safety.MethodSocket {
		r.Source = FromSocket
	}
	if strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") {
		r.Header.Set("Content-Type", "application/json")
	} else if body != "" {
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ": ")
		r.Header.Set(name, value)
	}
	return r
}

func policyOf(rules safety.WriteRules) *safety.Policy {
	return must.Get(safety.NewPolicy(safety.Rules{Writes: rules}))
}

const graphQL = "POST /graphql\n\n"

func TestWhatIsAWrite(t *testing.T) {
	persisted := func(hashed string) string {
		return fmt.Sprintf(`"extensions": {"persistedQuery": {"version": 1, "sha256Hash": "%x"}}}`, sha256.Sum256([]byte(hashed)))
	}
	reads := []string{
		"GET /", "HEAD /", "OPTIONS /", "GET /?_method=get", "GET /search?query=gene+mutation", "GET /graphql?query={me}",
		"GET /edit?action=delete#_wpnonce=1f", "GET /search?q=nonce&page_token=1f", "GET /authorize?client_id=1&response_type=a&nonce=2", "GET /?id_annonce=7&enonce=2",
		graphQL + `{"query": "{ me }"}`,
		graphQL + `{"query": "query Q($a: Int) { mutation(a: $a) { ...F } } fragment F on T { id }", "operationName": "Q", "variables": {"a": 1}}`,
		graphQL + `[{"query": "{ a }"}, {"query": "# mutation {\n{ b }"}]`,
		graphQL + `{"query": "{ me }", ` + persisted("{ me }"),
		"POST /api/2024-01/graphql.json?operationName=Me\n\n" + `{"query": "{ me }"}`,
		"POST /v1/graphql\nContent-Type: application/graphql\n\nquery { me }",
	}
	writes := []string{
		"POST /", "PUT /", "PATCH /", "DELETE /", "PROPFIND /", "WS wss://shop.test/",
		"GET /edit?_wpnonce=1f", "HEAD /logout?%63srf_token=1f", "GET /?.token=1f", "GET /?sesskey%00x=1f", "GET /?client_id=1&response_type=a&_wpnonce=1f",
		"GET /?_method=DELETE", "GET /?a=1&%5Fmethod=put", "GET /?.method=PUT", "GET /?a=1;_method=PUT",
		"GET /\nX-HTTP-Method-Override: DELETE", "GET /\nX-Method-Override: GET, PUT", "GET /\nX_HTTP_METHOD: PUT", "POST /\nX-HTTP-Method-Override: GET",
		"GET /any?query=mutation{pay}", "GET /graphql?query={me}&query=mutation+M{pay}", "GET /graphql?query=mutation{pay(a:%25)}",
		graphQL + `{"query": "mutation { pay }"}`,
		graphQL + `{"query": "subscription { news }"}`,
		graphQL + `{"query": "query A { me } mutation B { pay }", "operationName": "A"}`,
		graphQL + `[{"query": "{ me }"}, {"query": "mutation { pay }"}]`,
		graphQL + `[{"query": "{ me }"}, {"id": "7"}]`,
		graphQL + `[]`,
		graphQL + `{"query": ""}`,
		graphQL + `{"query": "shoes"}`,
		graphQL + `{"query": "{ me }", "query": "mutation { pay }"}`,
		graphQL + `{"query": "{ me }", "Query": "mutation { pay }"}`,
		graphQL + `{"query": "{ me }", "\u0071uery": "mutation { pay }"}`,
		graphQL + `{"query": "{ me }", "documentId": "7"}`,
		graphQL + `{"query": "{ me }"} {"query": "mutation { pay }"}`,
		graphQL + `{` + persisted("{ me }"),
		graphQL + `{"query": "{ me }", ` + persisted("mutation { pay }"),
		graphQL + `{"query": "` + strings.Repeat("{a", 200_000) + `"}`,
		graphQL + "query={me}",
		"PUT /graphql\n\n" + `{"query": "{ me }"}`,
		"POST /graphql?query=mutation{pay}\n\n" + `{"query": "{ me }"}`,
		"POST /graphql?id=7\n\n" + `{"query": "{ me }"}`,
		"POST /graphql\nContent-Encoding: br\n\n" + `{"query": "{ me }"}`,
		"POST /graphql\nContent-Type: application/x-www-form-urlencoded\n\n" + `{"query": "{ me }", "variables": "&query=mutation{pay}&"}`,
		"POST /graphql\nX-HTTP-Method-Override: DELETE\n\n" + `{"query": "{ me }"}`,
		"POST /orders/7/cancel\n\n" + `{"query": "{ me }"}`,
		"POST /cancel.php/graphql\n\n" + `{"query": "{ me }"}`,
		"POST /cancel;/graphql\n\n" + `{"query": "{ me }"}`,
	}
	for want, texts := range map[bool][]string{false: reads, true: writes} {
		for _, text := range texts {
			if r := request(text); r.IsWrite() != want {
				t.Errorf("%.200q: a write is %t, want %t", text, !want, want)
			}
		}
	}
}

func TestRules(t *testing.T) {
	policy := policyOf(safety.WriteRules{
		Default: safety.AskWrite,
		Allow: []string{
			"POST shop.test/cart", "PUT|POST shop.test/items/*$", "POST shop.test/ajax action=ping|list-*", "WS live.test", "*.open.test",
			"POST shop.test/q graphql=query", "POST shop.test/graphql graphql=mutation.star",
		},
		Ask:  []string{"shop.test/cart/checkout"},
		Deny: []string{"DELETE *", "POST *.open.test/admin", "POST shop.test/cart action=wipe"},
	})
	multipart := "POST /ajax\nContent-Type: multipart/form-data; boundary=b\n\n--b\r\nContent-Disposition: form-data; name=action\r\n\r\n"
	for text, want := range map[string]safety.WriteMode{
		"POST /cart/add":                                                "allow",
		"PUT /cart":                                                     "ask",
		"POST /cart/%2e%2e/pay":                                         "ask",
		"POST /cart/..%2fpay":                                           "ask",
		"POST /cart/CheckOut":                                           "ask",
		"POST /cart\n\n_method=PUT":                                     "ask",
		"POST /cart\n\n_method=delete":                                  "deny",
		"POST /cart\n\naction=WIPE":                                     "deny",
		"POST /cart\n\n" + `{"action": ["wipe"]}`:                       "deny",
		"POST /cart\nContent-Encoding: br\n\nx":                         "deny",
		"POST /items/7\n\n_method=PUT":                                  "allow",
		"PUT /items/7/owner":                                            "ask",
		"PUT /items/7%2Fowner":                                          "ask",
		"POST /ajax\n\naction=ping&a=1":                                 "allow",
		"POST /ajax?action=list-posts":                                  "allow",
		multipart + "ping\r\n--b--\r\n":                                 "allow",
		multipart + "ping":                                              "ask",
		"POST /ajax":                                                    "ask",
		"POST /ajax?action=ping\n\naction=save":                         "ask",
		"POST /ajax\n\naction=ping&+action=save":                        "ask",
		"POST /ajax\n\naction=ping&action[]=save":                       "ask",
		"POST /ajax\n\n" + strings.Repeat("a=1&", 1000) + "action=ping": "ask",
		"POST /q\n\n" + `{"query": "{ me }"}`:                           "allow",
		"POST /q\n\n" + `{"query": "mutation { pay }"}`:                 "ask",
		"POST /q\n\ngraphql=query":                                      "ask",
		graphQL + `{"query": "mutation { star }"}`:                      "allow",
		graphQL + `{"query": "mutation { star: pay }"}`:                 "ask",
		graphQL + `{"query": "mutation { star ...Pay }"}`:               "ask",
		"WS wss://live.test/any":                                        "allow",
		"POST https://live.test/":                                       "ask",
		"WS wss://shop.test/cart":                                       "ask",
		"WS wss://a.open.test/":                                         "allow",
		"POST https://a.open.test/x/..%2Fadmin":                         "deny",
	} {
		if got := Of(policy, request(text)).Decision; got.Mode != want {
			t.Errorf("%.200q: got %+v, want %s", text, got, want)
		}
	}
}

func TestBadRulesAreRefused(t *testing.T) {
	for _, entry := range []string{"", "POST", "post shop.test", "POST| shop.test", "WS shop.test/path", "shop.test/a?b=1", "shop.test action", "shop.test a=["} {
		if _, err := safety.NewPolicy(safety.Rules{Writes: safety.WriteRules{Deny: []string{entry}}}); !fault.Is(err, fault.Invalid) {
			t.Errorf("%q: got %v, want invalid", entry, err)
		}
	}
}

func TestKind(t *testing.T) {
	for text, want := range map[string]string{
		"POST /":                          "POST shop.test/$",
		"POST /orders/812/cancel?token=x": "POST shop.test/orders/*/cancel$",
		"POST http://a.test:81/x\n\naction=save&_method=put": "POST|PUT a.test:81/x$ action=save",
		graphQL + `{"query": "mutation { b a }"}`:            "POST shop.test/graphql$ graphql=mutation.a|mutation.b",
		"GET /list?action=-1&id[]=7&s=a&_wpnonce=1f":         "GET shop.test/list$ action=-1 *=_wpnonce|action|id|s",
		"WS wss://live.test:444/a":                           "WS live.test:444",
	} {
		if got := Of(policyOf(safety.WriteRules{}), request(text)).Kind(); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAWritesKindAdmitsIt(t *testing.T) {
	open := policyOf(safety.WriteRules{})
	parts := rapid.SliceOfN(rapid.SampledFrom([]string{"/", "/", "a", "7", "%2F", "%20", "%", ";", "*", "$", ".", "[", "é", "?", "&", "action=", "Action=", "_method=PUT", "|", "]", "?_wpnonce=1&"}), 0, 8)
	rapid.Check(t, func(t *rapid.T) {
		r := request("POST /" + strings.Join(parts.Draw(t, "path"), "") + "\n\n" + strings.Join(parts.Draw(t, "body"), ""))
		if get := request("GET " + r.URL); rapid.Bool().Draw(t, "by GET") && get.IsWrite() {
			r = get
		}
		kind := Of(open, r).Kind()
		limited, err := open.LimitWrites(safety.WriteLimit{Only: []string{kind}})
		if err != nil || !Of(limited, r).IsAllowed() {
			t.Fatalf("%q does not admit %s %s: %v", kind, r.URL, r.Body, err)
		}
	})
}

func TestTelemetry(t *testing.T) {
	policy := policyOf(safety.WriteRules{Default: safety.AskWrite, Ask: []string{"api.named.test"}})
	for _, c := range []struct {
		text   string
		source Source
		want   bool
	}{
		{"POST https://count.test/", FromScript, true},
		{"POST https://count.test/\nCookie: id=1", FromBeacon, true},
		{"POST https://api.shop.test/", FromBeacon, false},
		{"POST https://api.other.test/\nAuthorization: Bearer x", FromScript, false},
		{"POST https://api.other.test/\nCookie: id=1", FromScript, false},
		{"PUT https://files.test/", FromScript, false},
		{"POST https://pay.test/", FromForm, false},
		{"POST https://api.named.test/", FromScript, false},
		{"POST https://embedded.test/", FromScript, false},
	} {
		r := request(c.text)
		r.Source = c.source
		r.Page = "https://www.shop.test/"
		r.Frame = "https://embedded.test/form"
		if got := Of(policy, r).Telemetry; got != c.want {
			t.Errorf("%q from a %s: telemetry is %t", c.text, c.source, got)
		}
	}
}

type judgeFunc func(context.Context) Answer

func (f judgeFunc) Judge(ctx context.Context, _ *Write) Answer { return f(ctx) }

func TestNoJudgeSendsWhatMayNotBeSent(t *testing.T) {
	asking := policyOf(safety.WriteRules{Default: safety.AskWrite})
	var gate Gate
	gate.Refused = func(*Write, error) {}
	send := func(context.Context) Answer { return Answer{Action: Send} }
	for name, c := range map[string]struct {
		policy *safety.Policy
		judge  judgeFunc
		want   Action
	}{
		"allowed": {asking, send, Send},
		"denied":  {policyOf(safety.WriteRules{Default: safety.DenyWrite}), send, Refuse},
		"dry run": {must.Get(asking.LimitWrites(safety.WriteLimit{DryRun: true})), send, Pretend},
		"refused": {asking, func(context.Context) Answer { return Answer{Refusal: errors.New("no")} }, Refuse},
		"withdrawn": {asking, func(ctx context.Context) Answer {
			gate.Withdraw()
			return send(ctx)
		}, Refuse},
	} {
		gate.Holder = func() (Owner, Judge) { return Owner{}, c.judge }
		got := gate.Pass(t.Context(), Of(c.policy, request("POST /")))
		if got.Action != c.want || fault.Is(got.Refusal, fault.Denied) != (c.want == Refuse) {
			t.Errorf("%s: got %+v, want the action %d", name, got, c.want)
		}
	}
}

func TestAnEntryCanBoundTheNamesOfFields(t *testing.T) {
	policy := policyOf(safety.WriteRules{Default: safety.AskWrite, Allow: []string{"GET shop.test/list$ action=-1 *=_wpnonce|action|s"}, Deny: []string{"shop.test *=wipe"}})
	for query, want := range map[string]safety.WriteMode{
		"action=-1&s=a":            "allow",
		"action=-1":                "allow",
		"action=trash&s=a":         "ask",
		"action=-1&s=a&delete_all": "ask",
		"action=-1&s=a;delete_all": "ask",
		"action=-1&s[all=1":        "ask",
		"action=-1&Wipe[]=1":       "deny",
	} {
		if got := Of(policy, request("GET /list?_wpnonce=1f&"+query)).Decision; got.Mode != want {
			t.Errorf("%s: got %+v, want %s", query, got, want)
		}
	}
}
