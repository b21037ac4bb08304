"""A catalog export in KernelIndex's format, made from a warehouse's own manifests."""

import hashlib
import json

import pyarrow as pa

from tests.given import json_lines


def catalog_of(kwh):
    def rows(table, field, query):
        return [
            {"table": table, "row": {"id": digest, field: digest, "manifest": json.loads(manifest)}}
            for digest, manifest in kwh.tuples(query)
        ]

    lines = [
        *rows("operations", "semanticDigest", "select operation_digest, manifest from dim_operations"),
        *rows("workloads", "workloadDigest", "select workload_digest, manifest from dim_workloads"),
        *rows(
            "implementations", "implementationDigest", "select implementation_digest, manifest from dim_implementations"
        ),
        *rows("model_revisions", "modelDigest", "select model_digest, manifest from dim_serving_models"),
        *rows("serving_workloads", "workloadDigest", "select workload_digest, manifest from dim_serving_workloads"),
        *rows(
            "serving_stack_revisions",
            "stackDigest",
            "select stack_digest, stack_manifest from dim_serving_configurations",
        ),
        *rows(
            "serving_configurations",
            "configurationDigest",
            "select configuration_digest, manifest from dim_serving_configurations",
        ),
        *rows("serving_runs", "runDigest", "select run_digest, manifest from fact_serving_runs"),
    ]
    cohorts = kwh.mapping("select run_digest, cohort_key from fact_serving_runs")
    authors = kwh.mapping("select implementation_digest, author from results")
    for row in (line["row"] for line in lines):
        row |= {"cohortKey": cohorts.get(row["id"])}
        row["manifest"]["metadata"] = {"authors": [{"name": authors.get(row["id"])}]}
    for key, digest, cohort, *manifests in kwh.tuples(
        """
        select run_key, run_digest, comparison_key, runs.manifest, protocols.manifest, environments.manifest
        from fact_runs join run_manifests as runs using (run_key, run_digest)
        join dim_protocols as protocols using (protocol_digest)
        join dim_environments as environments using (environment_digest)
        """
    ):
        manifest = dict(zip(("run", "protocol", "environment"), map(json.loads, manifests), strict=True))
        row = {
            "id": key,
            "runDigest": digest,
            "comparisonKey": cohort,
            "manifest": manifest,
            "publishedAt": "2026-01-01T00:00:00Z",
        }
        lines.append({"table": "benchmark_runs", "row": row})
    return lines


def publish(upstream, lines, **pointer):
    content = pa.compress(json_lines(*lines), "zstd", asbytes=True)
    name = f"catalog-{len(upstream.files)}.jsonl.zst"
    upstream.files[f"kernelindex/{name}"] = content
    fields = {
        "file": name,
        "url": f"{upstream.url}/files/kernelindex/{name}",
        "sha256": hashlib.sha256(content).hexdigest(),
    }
    upstream.files["kernelindex/latest.json"] = json.dumps(fields | pointer).encode()
