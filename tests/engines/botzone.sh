#!/bin/sh
# A Botzone bot that takes its moves from the engine $1. With $2 it keeps running.
echo started >>starts
moves=
remember() {
    [ "$1" = -1 ] || moves="$moves $(echo "$1" | tr 0-7 a-h)$(($2 + 1))$(echo "$3" | tr 0-7 a-h)$(($4 + 1))$(echo "$5" | tr 0-7 a-h)$(($6 + 1))"
}
read -r turn
lines=$((2 * turn - 1))
while read -r x0 y0 x1 y1 x2 y2; do
    remember "$x0" "$y0" "$x1" "$y1" "$x2" "$y2"
    lines=$((lines - 1))
    [ "$lines" -gt 0 ] && continue
    best=$(printf 'position startpos moves %s\ngo depth 1\n' "$moves" | "$1" --game amazons8x4 | sed -n 's/^bestmove //p')
    moves="$moves $best"
    echo "$best" | sed 's/,..//; s/./& /g' | tr a-h1-8 0-70-7
    echo 'some debugging'
    [ -n "$2" ] || exit 0
    echo '>>>BOTZONE_REQUEST_KEEP_RUNNING<<<'
done
