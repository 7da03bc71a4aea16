"""The engine that makes one thing of several lists' reports: match, adopt, and keep ids.

It knows no kind of record. Each kind's folder has the rules that it runs.
"""

# Raise it when the same records give another catalogue: the next ingest then merges all anew.
VERSION = 3
