#!/bin/sh
# Builds the comparison, with ENet if its header is installed, and runs it.
set -e
tags=
if echo '#include <enet/enet.h>' | "${CC:-cc}" -E - >/dev/null 2>&1; then
	tags=enet
fi
dir=$(dirname "$0")
go -C "$dir" build -tags "$tags" -o peers .
exec "$dir/peers" "$@"
