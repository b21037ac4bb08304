"""XLA's table of collectives, which has groups of up to 72 GPUs, and AMD's."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from warehouse.core import limits
from warehouse.core.decoding import decode
from warehouse.errors import BadInputError, naming
from warehouse.ingest.fetch.github import GITHUB
from warehouse.ingest.fetch.http import Document
from warehouse.ingest.readers.text import Record
from warehouse.sources.checkout import Repositories, land_from_git
from warehouse.sources.job import Fetch
from warehouse.sources.source import Source, Terms

TABLE = "xla/service/gpu/model/default_collective_perf_table.txtpb"
REPOSITORIES = Repositories(
    branches=[("openxla/xla", "main")], path=f"({re.escape(TABLE)})", moved=re.escape(TABLE.rpartition("/")[2])
)
TOKEN = re.compile(
    r'#[^\r\n]*+|(?P<name>\w++)\s*+(?:(?P<opens>:?\s*\{)|:\s*+(?P<value>"[^"\n]*+"|[\w.+-]++))|(?P<other>\S)'
)
Message = defaultdict[str, list[Any]]
"""A protobuf's fields, each of which may repeat."""


def entries(kind: str, body: bytes) -> Iterator[Record]:
    for table in _messages(_parsed(decode(body)), "entries"):
        device = _last(table, "key")
        for number, entry in enumerate(_messages(_inner(table, "value"), "entries"), 1):
            instruction = _inner(entry, "instruction")
            shape, groups = _inner(instruction, "shape"), _inner(instruction, "iota_collective_device_list")
            sizes = [int(size) for size in shape["dimensions"][:8] if re.fullmatch("[0-9]{1,18}", str(size))]
            record = {
                "device": device,
                "opcode": _last(instruction, "opcode"),
                "element_type": _last(shape, "element_type"),
                "elements": math.prod(sizes) if sizes and len(sizes) == len(shape["dimensions"]) else None,
                "num_replica_groups": _last(groups, "num_replica_groups"),
                "num_devices_per_group": _last(groups, "num_devices_per_group"),
                "network_throughput_bytes_per_sec": _last(entry, "network_throughput_bytes_per_sec"),
            }
            yield Record(f"{device}, entry {number}", json.dumps(record))


def _parsed(text: str) -> Message:
    around = [Message(list)]
    for token in TOKEN.finditer(text):
        if token["opens"] and len(around) <= limits.NESTING:
            around[-1][token["name"]].append(inner := Message(list))
            around.append(inner)
        elif token["value"]:
            around[-1][token["name"]].append(token["value"].strip('"'))
        elif token["other"] == "}" and around[1:]:
            around.pop()
        elif not token[0].startswith("#"):
            line = text.count("\n", 0, token.start()) + 1
            raise BadInputError(f"its line {line:,} cannot be read as a text protobuf.")
    if around[1:]:
        raise BadInputError("it is cut off: a bracket is still open at its end.")
    return around[0]


def _messages(message: Message, name: str) -> list[Message]:
    return [each for each in message[name] if isinstance(each, dict)]  # type: ignore[misc]


def _inner(message: Message, name: str) -> Message:
    return next(reversed(_messages(message, name)), Message(list))


def _last(message: Message, name: str) -> str | None:
    return next((each for each in reversed(message[name]) if isinstance(each, str)), None)


def fetch(job: Fetch) -> None:
    def land(name: str, document: Document) -> None:
        with naming(name):
            places = [record.place for record in entries("table", document.body)]
        job.landing.add_documents(name, "table", [document], places)

    land_from_git(job, REPOSITORIES, land)


def sample() -> Mapping[str, bytes]:
    made_up = [
        f"""entries {{
          instruction {{
            opcode: "all-reduce" shape {{ element_type: F32 dimensions: {size // 4} }}
            iota_collective_device_list {{ num_replica_groups: 1 num_devices_per_group: 64 }}
          }}
          network_throughput_bytes_per_sec: {round(size / (50e-6 + size / 400e9))}
        }}"""
        for size in (2**16, 2**20, 2**24, 2**28)
    ]
    return {TABLE: f'entries {{ key: "sm_100_GB200" value {{ {" ".join(made_up)} }} }}'.encode()}


SOURCE = Source(
    name="xla",
    address=GITHUB,
    cron="55 5 * * 0",
    terms=Terms(
        title="XLA's table of collectives",
        url="https://github.com/openxla/xla",
        licence="Apache-2.0",
        licence_url="https://www.apache.org/licenses/LICENSE-2.0",
        attribution="XLA, Copyright The OpenXLA Authors",
        rights="May be redistributed with the copyright notice and the licence.",
        is_redistributable=True,
    ),
    fetch=fetch,
    sample=sample,
    split=entries,
)
