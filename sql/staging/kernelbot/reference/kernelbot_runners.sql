-- KernelBot's runner labels. Each fleet is an environment of its own, even on the same GPU.
from (values
    ('T4', 'nvidia', 'NVIDIA T4', 'sm_75', 1),
    ('L4', 'nvidia', 'NVIDIA L4', 'sm_89', 1),
    ('L4x4', 'nvidia', 'NVIDIA L4', 'sm_89', 4),
    ('A100', 'nvidia', 'NVIDIA A100', 'sm_80', 1),
    ('H100', 'nvidia', 'NVIDIA H100', 'sm_90', 1),
    ('B200', 'nvidia', 'NVIDIA B200', 'sm_100', 1),
    ('B200_Nebius', 'nvidia', 'NVIDIA B200', 'sm_100', 1),
    ('NVIDIA', 'nvidia', 'NVIDIA B200', 'sm_100', 1),
    ('MI250', 'amd', 'AMD Instinct MI250', 'gfx90a', 1),
    ('MI300', 'amd', 'AMD Instinct MI300X', 'gfx942', 1),
    ('MI300x8', 'amd', 'AMD Instinct MI300X', 'gfx942', 8),
    ('MI355X', 'amd', 'AMD Instinct MI355X', 'gfx950', 1)
) as runners(runner, vendor, product, architecture, devices)
