-- What each text in raw_code is written in: a heuristic search of its text, without comments and docstrings.
with texts as (
    select code_sha256, size_bytes, line_count, decode(content, 'replace') as text from raw_code
),

-- Pieces: a docstring, a string (which may hold C++, with comments of its own), a comment, or other code.
-- A string that starts a line is a docstring, unless the line before leaves an expression open.
pieces as (
    select * exclude (text), regexp_extract_all(
        case
            when regexp_matches(text, '\A\s*(//|/\*|#include|#pragma once)') then '="""' || text || '"""'
            else chr(10) || text
        end,
        '(?s)\n[ \t]*[rR]?(?:""".*?"""|''''''.*?'''''')|""".*?"""|''''''.*?''''''|"(?:[^"\\\n]|\\.)*"|''(?:[^''\\\n]|\\.)*''|#[^\n]*'
        || '|(?:[^"''#\n(\[,=+]|[(\[,=+]\s*|\n[ \t]*[^ \t"''#\n(\[,=+rR]|\n[ \t]*[rR][^"''#\n(\[,=+])+|.'
    ) as pieces
    from texts
),

stripped as (
    select * exclude (pieces), array_to_string(list_transform(pieces, lambda piece:
        case
            when piece[1] = '#' then ''
            when piece[1] in ('"', '''') then regexp_replace(piece, '(?s)/\*.*?\*/|//[^\n]*', '', 'g')
            when piece[1] = chr(10) and piece[-1] in ('"', '''') then chr(10)
            else piece
        end
    ), '') as code
    from pieces
),

searched as (
    select
        * exclude (code),
        regexp_matches(code, '@triton\.|\btriton\.(jit|language)\b|\b(import|from) triton\b') as is_triton,
        regexp_matches(
            code,
            'hip/hip_|\bhipLaunchKernel|\bhipStream_t\b|__builtin_amdgcn|\b__hip_|--offload-arch|PYTORCH_ROCM_ARCH'
        ) as is_hip,
        regexp_matches(code, '\b__global__\b') as has_kernel,
        regexp_matches(
            code, '\b(import|from) cutlass\b|@cute\.|\b(cutlass|cute)::|include\s*[<"](cutlass|cute)/'
        ) as is_cutlass,
        regexp_matches(code, '\b(import|from) helion\b|@helion\.') as is_helion,
        regexp_matches(code, '\b(import|from) tilelang\b|@tilelang\.') as is_tilelang,
        regexp_matches(code,
            '\b(asm|__asm__|inline_asm\w*)\b[^;]{0,60}?["''][^"'']*?\b(ld|st|mma|wgmma|cp|cvt|cvta|mov|add|mul|fma|ex2|rcp|tanh|bar|barrier|'
            || 'mbarrier|fence|tcgen05|ldmatrix|stmatrix|shfl|red|atom|prefetch|prmt|lop3|setp|elect|reg)\.[a-z]'
        ) as is_ptx,
        regexp_matches(code, '\b(import|from) torch\b|\btorch\.') as uses_torch,
        regexp_matches(
            code, '\bload_inline\b|\b(import|from) (aiter|flashinfer|cupy|numba|cuda)\b'
        ) as uses_other_kernels
    from stripped
),

named as (
    select *, list_filter([
        case when is_triton then 'triton' end,
        case when has_kernel and not is_hip then 'inline_cuda' end,
        case when is_hip then 'hip' end,
        case when is_cutlass then 'cutlass' end,
        case when is_helion then 'helion' end,
        case when is_tilelang then 'tilelang' end,
        case when is_ptx then 'inline_ptx' end
    ], lambda name: name is not null) as found
    from searched
)

select
    code_sha256, size_bytes, line_count,
    case when len(found) = 0 and uses_torch and not uses_other_kernels then ['pytorch'] else found end as techniques
from named
