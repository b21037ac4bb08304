"""Landing the dataset's files: every column but the code, and the code apart when it is asked for."""

from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from warehouse.errors import BadInputError
from warehouse.fetch.files import UpstreamFile, list_files
from warehouse.sources.kernelbot.layouts import BOARDS, PER_SHAPE, layout_of
from warehouse.sources.source import Fetch

if TYPE_CHECKING:
    from warehouse.fetch.parquet import ParquetReader

BATCH_ROWS = 4096


def fetch(job: Fetch) -> None:
    from warehouse.fetch.parquet import content_id, open_parquet
    from warehouse.sources.kernelbot.code import land_code

    landing = job.landing
    for file in _without_subsets(list_files(job.http, job.address, _is_dataset_file)):
        if file.size is None:
            raise BadInputError("The address must be a local folder or file; for a mirror of the Hub set HF_ENDPOINT.")
        known = landing.previous.get(file.name)
        fingerprint = known.fingerprint if known and known.etag == file.etag else content_id(file)
        needs_table = not landing.keep_if_same(file.name, fingerprint)
        needs_code = job.with_code and not landing.keep_if_same(f"{file.name}#code", fingerprint)
        if needs_table or (needs_code and known and known.kind != BOARDS.name):
            with open_parquet(file, job.http, landing.home.scratch, job.progress) as reader:
                if needs_table:
                    _land_table(job, reader, fingerprint)
                if needs_code and "code" in reader.schema.names:
                    land_code(landing, reader, f"{file.name}#code", fingerprint)


def _is_dataset_file(path: PurePosixPath) -> bool:
    return path.suffix == ".parquet" and len(path.parts) == 1


def _without_subsets(files: list[UpstreamFile]) -> list[UpstreamFile]:
    if not any(file.name == "submissions.parquet" for file in files):
        return files
    return [file for file in files if not file.name.startswith(("successful_submissions.", "deduplicated_"))]


def _land_table(job: Fetch, reader: "ParquetReader", fingerprint: str) -> None:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    file = reader.file
    layout = layout_of(file.name, reader.schema.names)
    if layout is PER_SHAPE:
        result_type = reader.schema.field("run_result").type
        if not (pa.types.is_struct(result_type) or pa.types.is_null(result_type)):
            raise BadInputError(f'The column "run_result" of {file.name} holds {result_type}, not a struct.')
    job.landing.note_fields(layout.name, reader.schema.names, layout.columns)
    schema = pa.schema(field for field in reader.schema if field.name != "code")
    table = job.landing.home.scratch / "table.parquet"
    table.unlink(missing_ok=True)  # An earlier one is linked into the load.
    keys = []
    with pq.ParquetWriter(table, schema, compression="zstd", use_dictionary=False, write_statistics=False) as writer:
        for batch in reader.batches(schema.names, BATCH_ROWS):
            batch.validate(full=True)  # Invalid UTF-8 would otherwise stop every later build.
            writer.write_batch(batch)
            parts = [batch[name].cast(pa.string()) for name in layout.key]
            keys.append(pc.binary_join_element_wise(*parts, "/", null_handling="replace"))
    job.landing.add_table(file.name, layout.name, fingerprint, file.etag, table, pa.chunked_array(keys, pa.string()))
