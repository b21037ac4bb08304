"""Landing the dataset's files: every column but the code, and the code apart when it is asked for."""

import hashlib
from pathlib import PurePosixPath

from warehouse.errors import BadInputError
from warehouse.ingest.fetch.files import UpstreamFile
from warehouse.ingest.fetch.listing import list_files
from warehouse.ingest.raw.loads import CODE_LINKS
from warehouse.sources.job import Fetch
from warehouse.sources.kernelbot.layouts import BOARDS, layout_of


def fetch(job: Fetch) -> None:
    from warehouse.ingest.fetch.parquet import content_id

    landing = job.landing
    for file in _without_subsets(list_files(job.http, job.address, _is_dataset_file)):
        if file.size is None:
            raise BadInputError("The address must be a local folder or file; for a mirror of the Hub set HF_ENDPOINT.")
        known = landing.previous.get(file.name)
        fingerprint = known.fingerprint if known and known.etag == file.etag else content_id(file)
        has_code = known is None or known.kind != BOARDS.name
        needs_table = not landing.keep_if_same(file.name, fingerprint)
        needs_code = job.with_code and has_code and not landing.keep_if_same(f"{file.name}#code", fingerprint)
        if needs_table or needs_code:
            _land(job, file, fingerprint, needs_table, needs_code)


def _is_dataset_file(path: PurePosixPath) -> bool:
    return path.suffix == ".parquet" and len(path.parts) == 1


def _without_subsets(files: list[UpstreamFile]) -> list[UpstreamFile]:
    if not any(file.name == "submissions.parquet" for file in files):
        return files
    return [file for file in files if not file.name.startswith(("successful_submissions.", "deduplicated_"))]


def _land(job: Fetch, file: UpstreamFile, fingerprint: str, needs_table: bool, needs_code: bool) -> None:
    from warehouse.ingest.fetch.parquet import open_parquet
    from warehouse.sources.kernelbot.download import Download

    landing = job.landing
    download = Download(landing.resumable / hashlib.sha256(fingerprint.encode()).hexdigest())
    known_code = landing.code.known if needs_code else None
    if not download.is_finished(needs_table, known_code):
        with open_parquet(file, job.http, landing.home.scratch, job.progress) as reader:
            download.run(reader, needs_table, known_code)
    layout = layout_of(file.name, download.columns)
    if needs_table:
        landing.note_fields(layout.name, download.columns, layout.columns)
        landing.add_table(file.name, layout.name, fingerprint, file.etag, download.table, download.row_keys(layout))
    if known_code is not None and layout is not BOARDS:
        if new := download.text_hashes() - known_code:
            known_code |= new
            landing.adopt(download.texts, "code")
        landing.add_table(f"{file.name}#code", CODE_LINKS, fingerprint, None, download.links, None)
