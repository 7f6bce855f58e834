"""restd.py PORT: runs htcondor-restd on loopback. It and HTCondor's bindings must be importable."""

import sys

import htcondor2

# Its utils.py names a class that the 25.x bindings no longer export.
htcondor2._Param = type(htcondor2.param)

from condor_restd import app

app.run(host="127.0.0.1", port=int(sys.argv[1]))
