-- GPU families, with vendors' nominal dense peaks. A name that fits several variants gets the fastest one's figures,
-- so that a floor derived from them stays a floor. They are model-recalled and were not checked against data sheets.
-- The fp32 figure is the best that a kernel may use for fp32 inputs, which is TF32 where the GPU has it.
from (values
    (1, 'nvidia', 'GB200', null, 'sm_100', 8000, 126, 1250, 2500, 5000, 10000),
    (2, 'nvidia', 'B200', 'B200', 'sm_100', 8000, 126, 1125, 2250, 4500, 9000),
    (3, 'nvidia', 'G?B300', null, 'sm_103', null, null, null, null, null, null),
    (4, 'nvidia', 'G?H200', null, 'sm_90', 4900, 50, 495, 990, 1979, null),
    (5, 'nvidia', 'H100 PCIe', 'H100', 'sm_90', 2040, 50, 378, 756, 1513, null),
    (6, 'nvidia', 'H100 80GB HBM3|H100.SXM5?', 'H100', 'sm_90', 3352, 50, 495, 990, 1979, null),
    (7, 'nvidia', 'H100|H800', 'H100', 'sm_90', 3940, 50, 495, 990, 1979, null),
    (8, 'nvidia', 'H20', null, 'sm_90', null, null, null, null, null, null),
    (9, 'nvidia', 'A100|A800', 'A100', 'sm_80', 2039, 40, 156, 312, null, null),
    (10, 'nvidia', 'L40S?', null, 'sm_89', 864, 96, 183, 362, 733, null),
    (11, 'nvidia', 'L4', 'L4', 'sm_89', 300, 48, 60, 121, 243, null),
    (12, 'nvidia', 'T4', 'T4', 'sm_75', 320, 4, 8.1, 65, null, null),
    (13, 'nvidia', 'RTX 4090', null, 'sm_89', 1008, 72, 83, 330, 661, null),
    (14, 'nvidia', 'RTX 3090', null, 'sm_86', 1008, 6, 40, 160, null, null),
    (15, 'nvidia', 'RTX 5090', null, 'sm_120', null, null, null, null, null, null),
    (16, 'amd', 'MI300X?', 'MI300', 'gfx942', 5325, 288, 654, 1308, 2615, null),
    (17, 'amd', 'MI325X', null, 'gfx942', 6000, 288, 654, 1308, 2615, null),
    (18, 'amd', 'MI355X', 'MI355X', 'gfx950', 8000, 288, null, 2517, 5034, 10067),
    (19, 'amd', 'MI250X?', 'MI250', 'gfx90a', null, null, null, null, null, null)
) as gpus(
    priority, vendor, pattern, runner, architecture, memory_gb_per_s, cache_mib,
    fp32_tflops, fp16_tflops, fp8_tflops, fp4_tflops
)
