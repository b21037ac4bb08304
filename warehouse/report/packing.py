"""Large texts go into the page compressed, and its script unpacks each when it is needed."""

import base64
import gzip
import json


def compact_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def packed(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), 7, mtime=0)).decode()
