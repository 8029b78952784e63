#!/bin/sh
# Commits the fault $1 at its first `go`. Once that has happened, it is the engine $2.
[ -e faulted ] && exec "$2"
while read -r command _; do
    case $command in
    uci) printf 'option name UCI_Variant type combo default amazons6 var amazons6\nuciok\n' ;;
    isready) echo readyok ;;
    go)
        [ "$1" = mute ] && continue
        if [ "$1" = crash-with-heir ]; then sleep 600 & else sleep 600 >/dev/null & fi
        echo "$$ $!" >pids
        mv pids faulted
        case $1 in
        crash | crash-with-heir) exit 3 ;;
        hang) wait ;;
        illegal) echo 'bestmove a1a1,a1a1' ;;
        resign) echo 'bestmove (none)' ;;
        prompted) until [ -e prompt ]; do sleep 0.05; done && echo 'bestmove c1c2,c2c3' && exec "$2" --game amazons6 ;;
        flood) yes 'info string noise' ;;
        endless-line) yes noise | tr -d '\n' ;;
        esac
        ;;
    esac
done
