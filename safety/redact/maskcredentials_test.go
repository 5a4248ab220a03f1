package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestCredentialsAreMaskedInAnyText(t *testing.T) {
	for _, text := range []string{
		"https://a.test/x?q=1&access_token=HUSH#top", "https://HUSH@a.test/", "/x;jsessionid=HUSH?q=1", "/#id_token=HUSH", "user%5Btoken%5D=HUSH&a=1",
		"/x?variables=%7B%22token%22%3A%22HUSH%22%7D", "/x?back=%2Fy%3Fsid%3DHUSH", `42["hi",{"api key": "HUSH","n":1}]`,
		`{"query":"{me(accessToken: \"HUSH\"){id}}"}`, `{"next":"/x?a=1\u0026sig=HUSH"}`, `{"state":"{\"jwt\":\"HUSH\"}"}`,
		`<meta name="csrf-token" content="HUSH"><script>const S = {apiKey: 'HUSH'}</script>`,
		"user,api_key,note\nada,HUSH,\"a,\nb\"\r\nbob,HUSH,c", "\"id\";\"Password\"\n1;HUSH\n", "token\tid\nHUSH\t7\n",
		"/x?preview_token=HUSH", "/x?page_access_token=HUSH", `{"next-auth.session-token":"HUSH"}`, "/x?nextcloudToken=HUSH", "/x?authtoken=HUSH",
		"/x?_wpnonce=HUSH&a=1", "/x?back=%2Fy%3F_wpnonce%3DHUSH", "a=1&_wpnonce_create-user=HUSH", "/x?form_key=HUSH", "a=1&closedpostboxesnonce=HUSH",
		"--b\r\nContent-Disposition: form-data; name=\"token\"\r\n\r\nHUSH\r\n--b--",
		"CONNECT\nlogin:ada\npasscode:HUSH\nAuthorization:HUSH\n\n\x00", `["SEND\nx-auth-token:HUSH\n\n\"A poem\\nsecret: none\"\u0000"]`,
	} {
		for _, secret := range []string{"hu5h7", "hush-0123456789_abcdef"} {
			if got, want := MaskCredentials(strings.ReplaceAll(text, "HUSH", secret)), strings.ReplaceAll(text, "HUSH", Masked); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
	if got := MaskCredentials(`{"next":"\/x?token=AB\/cd\u002Be9\u003d\u0026a=1"}`); got != `{"next":"\/x?token=[masked]\u0026a=1"}` {
		t.Errorf("got %s", got)
	}
	if got := MaskCredentials("/eyJhbGciOi.eyJzdWIiOi.c2ln/x?key=0123456789abcdef"); got != "/[masked]/x?key=[masked]" {
		t.Errorf("got %s", got)
	}
	for _, text := range []string{
		`{"token":"Bearer abcdef"}`, `{"token":"aBcDeFgH"}`, `{"token":123456}`, `{"access_token":"plain"}`, `{"password":"Summer"}`,
		"/lab?api_key=Swordfish", `{"passphrase":"Correct horse battery staple"}`, `{"sid":"550e8400-e29b-41d4-a716-446655440000"}`, `{"session":"Bearer abcdef"}`,
	} {
		if got := MaskCredentials(text); !strings.Contains(got, Masked) {
			t.Errorf("got %s, want it masked", got)
		}
	}
	for _, text := range []string{
		"/x?key=size&pageToken=abc&author=ada", "/x?annonce=4f7a91c2", `{"nonce":12}`, `{"hint":"Your password:","auth":true,"token":""}`, "<p>The secret: salt & time</p>",
		`{"session":"morning keynote","token":"ethereum","secret":"garden-party","credentials":"MD, PhD","auth":"required","api_key":"not set"}`,
		`{"session":"2024-spring","session_id":1042,"signature":"J.Smith","sig":"p<0.05 ","cookie":"Spéculoos"}`, "talk,session\nOpening,morning keynote\n",
		"/x?nextSyncToken=abc&previous_token=abc&nextpage_token=abc&pagingToken=abc", "/prices?token=ETH", `[{"token":"USDC","session":12},{"session":"Morning keynote","cookie":"Oat and raisin"}]`,
	} {
		if got := MaskCredentials(text); got != text {
			t.Errorf("got %s, want %s", got, text)
		}
	}
}

func TestMaskedJSONStaysValid(t *testing.T) {
	text := joined(8, "token", "name=", " value=", `"`, `\`, "'", ":", "=", "&", " ", "a", "://", "@", "%22", "1", "/")
	rapid.Check(t, func(t *rapid.T) {
		body, _ := json.Marshal(rapid.MapOfN(text, rapid.OneOf(text.AsAny(), rapid.Float64Range(-9, 9).AsAny()), 0, 4).Draw(t, "members"))
		if masked := MaskCredentials(string(body)); !json.Valid([]byte(masked)) {
			t.Fatalf("%s became %s", body, masked)
		}
	})
}

func TestATitleOrAStatusIsNoCode(t *testing.T) {
	got := MaskCredentials(`{"pin_title":"Desk lamps","mfa":"enabled","pin":"0042","otp":"KXQWZP","backup_code":"abcd efgh","password":"Desk lamps"}`)
	want := `{"pin_title":"Desk lamps","mfa":"enabled","pin":"[masked]","otp":"[masked]","backup_code":"[masked]","password":"[masked]"}`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
