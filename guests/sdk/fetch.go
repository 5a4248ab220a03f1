package sdk

// Request is an HTTP request. Only URL is required.
type Request struct {
	URL         string            `json:"url"`
	Method      string            `json:"method,omitempty"`
	Headers     map[string]string `json:"headers,omitempty"`
	Body        string            `json:"body,omitempty"`
	Bytes       []byte            `json:"base64,omitempty"`      // a body that is not text
	Redirect    string            `json:"redirect,omitempty"`    // follow, manual or error
	Credentials string            `json:"credentials,omitempty"` // include sends the session's cookies
	CacheMS     int               `json:"cache_ms,omitempty"`    // how long the session keeps a GET's response
	Secret      string            `json:"secret,omitempty"`      // the name of a header secret to send
	Format      string            `json:"format,omitempty"`      // raw, markdown or text
	Main        bool              `json:"main,omitempty"`        // only the page's main content
	TimeoutMS   int               `json:"timeout_ms,omitempty"`
}

// Response has Body if it is text, and Bytes if not.
type Response struct {
	URL     string            `json:"url"`
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
	Bytes   []byte            `json:"base64"`
}

// Fetch makes a guarded request, without Chrome.
func Fetch(request Request) (Response, error) { return Call[Response]("fetch", request) }
