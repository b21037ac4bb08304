-- The device that each folder stands for, as the rows that name one spell it.
from (values
    ('a100_sxm', 'NVIDIA A100-SXM4-80GB'), ('b200_sxm', 'NVIDIA B200'), ('b300_sxm', 'NVIDIA B300 SXM6 AC'),
    ('b60', 'Intel(R) Arc(TM) Pro B60 Graphics'), ('gb200', 'NVIDIA GB200'), ('gb300', 'NVIDIA GB300'),
    ('h100_sxm', 'NVIDIA H100 80GB HBM3'), ('h200_sxm', 'NVIDIA H200'), ('l40s', 'NVIDIA L40S'),
    ('rtx_pro_6000_server', 'NVIDIA RTX PRO 6000 Blackwell Server Edition')
) as systems(system, folder_device)
