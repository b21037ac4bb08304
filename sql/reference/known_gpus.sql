-- GPU families, with nominal dense peaks. A name that fits several variants gets the fastest one's figures, so that a
-- floor derived from them stays a floor. The first pattern that fits wins.
-- The fp32 figure is the best that a kernel may use for fp32 inputs, which is TF32 where the GPU has it.
-- system: The file in AIConfigurator's systems/ that has the memory, the bandwidth and the fp16, fp8, fp4 and int8 peaks.
-- basis: Where the other figures come from. Without one they are model-recalled, and not checked against a data sheet.
-- link_gb_per_s: What one GPU can receive from the others of its node. Model-recalled, and for the fastest variant.
-- memory_basis: Where the bandwidth comes from, if that file's is wrong.
select
    *,
    case when contains(pattern, 'Server')
        then 'quotations of its data sheet, since AIConfigurator gives the workstation card''s'
    end as memory_basis,
    case architecture
        when 'sm_80' then 300 when 'sm_90' then 450 when 'sm_100' then 900 when 'sm_103' then 900
        when 'gfx942' then 448 when 'gfx950' then 538
    end as link_gb_per_s,
    case when starts_with(pattern, 'GB') then 4 else 8 end as gpus_per_node
from (values
    (1, 'nvidia', 'GB200', null, 'sm_100', 185, 8000, 126, 1250, 2500, 5000, 10000, 5000, 'gb200', null),
    (2, 'nvidia', 'B200', 'B200', 'sm_100', 180, 7700, 126, 1125, 2250, 4500, 9000, 4500, 'b200_sxm', null),
    (3, 'nvidia', 'GB300', null, 'sm_103', 277.5, 8000, 126, null, 2500, 5000, 15000, 165, 'gb300', null),
    (4, 'nvidia', 'B300', null, 'sm_103', 268.6, 7750, 126, null, 2250, 4500, 14000, 153.5, 'b300_sxm', null),
    (5, 'nvidia', 'GH200', null, 'sm_90', 96, 4900, 50, 495, 990, 1979, null, 1979, null, null),
    (6, 'nvidia', 'H200', null, 'sm_90', 141, 4800, 50, 495, 989, 1978, null, 1978, 'h200_sxm', null),
    (7, 'nvidia', 'H100 PCIe', 'H100', 'sm_90', 80, 2000, 50, 378, 756.5, 1513, null, 1513, 'h100_pcie', null),
    (8, 'nvidia', 'H100 80GB HBM3|H100.SXM5?', 'H100', 'sm_90', 80, 3350, 50, 495, 989, 1978, null, 1978, 'h100_sxm', null),
    (9, 'nvidia', 'H100|H800', 'H100', 'sm_90', 80, 3940, 50, 495, 990, 1979, null, 1979, null, null),
    (10, 'nvidia', 'H20', null, 'sm_90', 96, null, null, null, null, null, null, null, null, null),
    (11, 'nvidia', 'A100.*PCIe', 'A100', 'sm_80', 80, 1935, 40, 156, 312, null, null, 624, 'a100_pcie', null),
    (12, 'nvidia', 'A100|A800', 'A100', 'sm_80', 80, 2039, 40, 156, 312, null, null, 624, 'a100_sxm', null),
    (13, 'nvidia', 'A30', null, 'sm_80', 24, 933, 24, 82, 165, null, null, 330, 'a30', null),
    (14, 'nvidia', 'L40S?', null, 'sm_89', 45, 864, 96, 183, 362.05, 733, null, 733, 'l40s', null),
    (15, 'nvidia', 'L4', 'L4', 'sm_89', 24, 300, 48, 60, 121, 242, null, 242, 'l4', null),
    (16, 'nvidia', 'T4', 'T4', 'sm_75', 16, 320, 4, 8.1, 65, null, null, 130, null, null),
    (17, 'nvidia', 'RTX ?PRO ?6000.*Server', null, 'sm_120', 95.6, 1597, 128, null, 467.8, 935.6, 1871.2, 935.6, 'rtx_pro_6000_server', null),
    (18, 'nvidia', 'RTX ?PRO ?6000', null, 'sm_120', 95.6, 1792, 128, null, 467.8, 935.6, 1871.2, 935.6, 'rtx_pro_6000_server', null),
    (19, 'nvidia', 'RTX 4090', null, 'sm_89', 24, 1008, 72, 83, 330, 661, null, 661, null, null),
    (20, 'nvidia', 'RTX 3090 Ti', null, 'sm_86', 24, 1008, 6, 40, 160, null, null, 320, null, null),
    (21, 'nvidia', 'RTX 3090', null, 'sm_86', 24, 936, 6, 36, 142, null, null, 284, null, null),
    (22, 'nvidia', 'RTX 5090', null, 'sm_120', 32, null, null, null, null, null, null, null, null, null),
    (23, 'amd', 'MI325X', null, 'gfx942', 256, 6000, 288, 654, 1308, 2615, null, 2615, null, null),
    (24, 'amd', 'MI300X?', 'MI300', 'gfx942', 192, 5325, 288, 654, 1308, 2615, null, 2615, null, null),
    (25, 'amd', 'MI308X', null, 'gfx942', 192, 5325, 288, 172, 344, 688, null, 688, null,
        'estimated: the MI300X''s model-recalled figures, with arithmetic scaled to 80 of 304 compute units'),
    (26, 'amd', 'MI355X', 'MI355X', 'gfx950', 288, 8000, 288, null, 2517, 5034, 10067, 5034, null, null),
    (27, 'amd', 'MI350X', null, 'gfx950', 288, 8000, 288, null, 2307, 4614, 9228, 4614, null, null),
    (28, 'amd', 'MI250X?', 'MI250', 'gfx90a', 128, null, null, null, null, null, null, null, null, null),
    (29, 'intel', 'Pro B60|0xe211', null, 'xe2', 24, 456, 18, null, 98.304, 98.304, null, 197, 'b60', null)
) as gpus(
    priority, vendor, pattern, runner, architecture, memory_gib, memory_gb_per_s, cache_mib,
    fp32_tflops, fp16_tflops, fp8_tflops, fp4_tflops, int8_tflops, system, basis
)
