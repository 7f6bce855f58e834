#!/bin/sh
exec python3 -B tests/source/manual.py "$@"
