-- KernelBot's runner labels. Each fleet is an environment of its own, even on the same GPU.
from (values
    ('T4', 'nvidia', 'NVIDIA T4', 'sm_75'),
    ('L4', 'nvidia', 'NVIDIA L4', 'sm_89'),
    ('A100', 'nvidia', 'NVIDIA A100', 'sm_80'),
    ('H100', 'nvidia', 'NVIDIA H100', 'sm_90'),
    ('B200', 'nvidia', 'NVIDIA B200', 'sm_100'),
    ('B200_Nebius', 'nvidia', 'NVIDIA B200', 'sm_100'),
    ('NVIDIA', 'nvidia', 'NVIDIA B200', 'sm_100'),
    ('MI300', 'amd', 'AMD Instinct MI300X', 'gfx942'),
    ('MI355X', 'amd', 'AMD Instinct MI355X', 'gfx950')
) as runners(runner, vendor, product, architecture)
