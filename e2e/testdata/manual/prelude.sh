# Runs before each of the manual's examples, and plays the person at the terminal.
set -e -o pipefail

glovebox() {
  case $1 in
    serve | worker | mcp) until_ready "$@" ;;
    login) command glovebox "$@" <<<"" ;; # presses Enter
    record) (command glovebox "$@" <<<"" 2>&1 || true) | grep 'nothing was done in the window' ;; # presses Enter at once
    call) trap 'command glovebox call --stop' EXIT && command glovebox "$@" ;;
    *) command glovebox "$@" ;;
  esac
}

# Starts a server, and stops it once it says that it is ready.
until_ready() {
  : >server.log
  env glovebox "$@" 2>server.log &
  while kill -0 $! 2>/dev/null && ! grep -q "$([ "$1" = worker ] && echo 'executing queued runs' || echo 'Serving MCP')" server.log; do sleep 0.02; done
  kill $! 2>/dev/null || true
  cat server.log
  wait $!
}

last_run() {
  glovebox runs --limit 1 --format jsonl | grep -o '"run_id":"[^"]*' | cut -d '"' -f 4
}
