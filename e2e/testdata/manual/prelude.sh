# Runs before each of the manual's examples, and plays the person at the terminal.
set -e -o pipefail

glovebox() {
  case $1 in
    serve | mcp) stop_at 'Serving MCP' "$@" ;;
    worker) stop_at 'executing queued runs' "$@" ;;
    extension) (stop_at 'enter this code' "$@" || true) | grep 'enter this code' ;; # and never does
    login) command glovebox "$@" <<<"" ;; # presses Enter
    record) (command glovebox "$@" <<<"" 2>&1 || true) | grep 'nothing was done in the window' ;; # presses Enter at once
    call) # each policy has a server of its own
      trap "command glovebox call --stop $(grep -o -e --read-only <<<"$*")" EXIT && command glovebox "$@" ;;
    *) command glovebox "$@" ;;
  esac
}

# Runs a command that does not end by itself, and stops it once it has logged the words in $1.
stop_at() {
  : >server.log
  env glovebox "${@:2}" 2>server.log &
  while kill -0 $! 2>/dev/null && ! grep -q "$1" server.log; do sleep 0.02; done
  kill $! 2>/dev/null || true
  cat server.log
  wait $!
}

last_run() {
  glovebox runs --limit 1 --format jsonl | grep -o '"run_id":"[^"]*' | cut -d '"' -f 4
}
