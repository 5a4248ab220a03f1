//go:build dashboard

package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"glovebox/internal/dev/must"
)

// nginxConfig takes a port, the server's origin, and more settings for its location.
const nginxConfig = `daemon off; master_process off; pid nginx.pid; events {}
http {
	access_log off;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	server {
		listen 127.0.0.1:%d ssl;
		ssl_certificate tls.pem;
		ssl_certificate_key tls.pem;
		location / { proxy_pass %s; %s }
	}
}`

// behindNginx returns the origin at which nginx adds TLS to a server.
func behindNginx(t *testing.T, origin, settings string) string {
	h := newHome(t)
	borrowed := httptest.NewTLSServer(nil) // for its certificate, and a free port
	borrowed.Close()
	pair := borrowed.TLS.Certificates[0]
	h.write("tls.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}))+
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must.Get(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})))
	address := borrowed.Listener.Addr().(*net.TCPAddr)
	program, err := exec.LookPath("nginx")
	if err != nil {
		program = "/usr/sbin/nginx"
	}
	nginx := exec.Command(program, "-p", h.Dir, "-e", "stderr", "-c", h.write("nginx.conf", fmt.Sprintf(nginxConfig, address.Port, origin, settings)))
	nginx.Stderr = t.Output()
	must.Succeed(t, nginx.Start())
	t.Cleanup(func() {
		must.Succeed(t, nginx.Process.Signal(syscall.SIGTERM))
		must.Succeed(t, nginx.Wait())
	})
	eventually(t, "nginx listens", func() bool {
		connection, err := net.DialTCP("tcp", nil, address)
		return err == nil && connection.Close() == nil
	})
	return fmt.Sprint("https://glovebox.test:", address.Port)
}

func TestTheDashboardBehindATLSProxy(t *testing.T) {
	h := newHome(t)
	h.Env = append(h.Env, "GLOVEBOX_DASHBOARD_TOKEN="+operatorToken)
	h.save("hello", `await new Promise((resolve) => setTimeout(resolve, 500)); emit({hello: "world"})`)
	_, origin := h.dashboard("--allow-host", "glovebox.test,other.glovebox.test")
	elsewhere := serve(t, pages{"/": "Another site"})
	for name, settings := range map[string]string{
		"with nginx's defaults": "",
		"as the manual has it":  "proxy_http_version 1.1; proxy_set_header Host $host; proxy_set_header X-Forwarded-Proto $scheme;",
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, "proxy", args{"origin": behindNginx(t, origin, settings), "token": operatorToken, "backstage": elsewhere.URL})
		})
	}
	if runs := h.run("runs", "--format", "jsonl").ok(); strings.Count(runs, "run_id") != 2 {
		t.Errorf("want one run from each story, got:\n%s", runs)
	}
}
