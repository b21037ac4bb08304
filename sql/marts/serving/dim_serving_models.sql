-- The models that serving runs serve.
-- grain: model_digest
-- snapshot: follows fact_serving_runs
-- model_digest: Digest of the model.
-- name: Its name.
select distinct
    spec ->> 'modelDigest' as model_digest, model_manifest::json ->> '$.spec.model' as name,
    model_manifest::json as manifest
from serving_specs
