"""Made-up output of nccl-tests and nsys."""


def nccl_log(times, *, hosts="aaaaaaaa", gpu="NVIDIA H200", named="all_reduce", wrong=0):
    """times has µs by bytes."""
    factor = 2 * (len(hosts) - 1) / len(hosts)
    lines = [f"# Collective test starting: {named}_perf"] if named else []
    lines += ["# nThread 1 nGpus 8 minBytes 8 maxBytes 1073741824 step: 2(factor) graph: 0", "# Using devices"]
    lines += [f"#  Rank {at} Group  0 Pid 9 on {host} device {at} [0000:1b:00] {gpu}" for at, host in enumerate(hosts)]
    lines += ["#    size  count  type  redop  root" + "  time  algbw  busbw  #wrong" * 2, "#  (B)  (elements)  (us)"]
    for size, us in times.items():
        speeds = f"{size / us / 1e3:.2f}  {factor * size / us / 1e3:.2f}  {wrong}"
        lines.append(f"  {size}  {size // 4}  float  sum  -1  {us:.2f}  {speeds}  {us / 2:.2f}  {speeds}")
    return "\n".join([*lines, "# Out of bounds values : 0 OK", ""])


def nsys_summary(ns, tile=4):
    return (
        "Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),StdDev (ns),Name\n"
        f"{100 * ns / (ns + 5000):.1f},{100 * ns},100,{ns}.0,{ns}.0,50.0,"
        f'"void mine::scale<{tile}, float>(float *, int)"\n'
        f"{500_000 / (ns + 5000):.1f},500000,100,5000.0,5000.0,50.0,add_bias\n"
    )
