#!/bin/sh
# A UCI engine that knows no variants.
while read -r command _; do
    case $command in
    uci) echo uciok ;;
    isready) echo readyok ;;
    go) echo 'bestmove e2e4' ;;
    esac
done
