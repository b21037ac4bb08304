-- Checking the digests that an export states.

-- The canonical text of a manifest that someone else wrote, without its metadata.
create temp macro hashed_part(manifest) as canonical_json(
    json_object(
        'apiVersion', json_extract(manifest, 'apiVersion'),
        'kind', json_extract(manifest, 'kind'),
        'spec', json_extract(manifest, 'spec')
    ));

create temp macro if_differs(field, stated, computed) as
    case
        when stated is distinct from computed
            then rejected(
                'DIGEST_MISMATCH',
                concat(field, ' is ', coalesce(left(stated, 80), 'missing'), ' but works out to ', computed)
            )
    end;
