# The flows on a Prefect work pool named kwh, whose workers have this package installed and KWH_HOME set to the
# same folder. See docs/schedules.md. `kwh serve` does not read this file.
# Generated from the installed sources: python -m flows.work_pool > prefect.yaml
name: kernel-warehouse

# Nothing to fetch: the entrypoints are modules of the installed package.
pull: []

definitions:
  pool: &pool
    name: kwh
    job_variables:
      env:
        DO_NOT_TRACK: "1"
        PREFECT_SERVER_ANALYTICS_ENABLED: "false"
  # Of the runs that a deployment missed, one starts and the rest are cancelled.
  one_at_a_time: &one_at_a_time
    limit: 1
    collision_strategy: CANCEL_NEW

deployments:
  - name: "sol"
    entrypoint: flows.refresh.refresh
    parameters: {sources: ["sol"]}
    schedules: [{cron: "10 3 * * *", timezone: UTC}]
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: "kernelbot"
    entrypoint: flows.refresh.refresh
    parameters: {sources: ["kernelbot"]}
    schedules: [{cron: "20 3 * * *", timezone: UTC}]
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: "gpumode"
    entrypoint: flows.refresh.refresh
    parameters: {sources: ["gpumode"]}
    schedules: [{cron: "30 */6 * * *", timezone: UTC}]
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: "flashinfer"
    entrypoint: flows.refresh.refresh
    parameters: {sources: ["flashinfer"]}
    schedules: [{cron: "40 3 * * *", timezone: UTC}]
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: "liger"
    entrypoint: flows.refresh.refresh
    parameters: {sources: ["liger"]}
    schedules: [{cron: "50 3 * * *", timezone: UTC}]
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: "mlperf"
    entrypoint: flows.refresh.refresh
    parameters: {sources: ["mlperf"]}
    schedules: [{cron: "0 4 * * 1", timezone: UTC}]
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: "kernelindex"
    entrypoint: flows.refresh.refresh
    parameters: {sources: ["kernelindex"]}
    schedules: [{cron: "10 4 * * 1", timezone: UTC}]
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: "aiconfigurator"
    entrypoint: flows.refresh.refresh
    parameters: {sources: ["aiconfigurator"]}
    schedules: [{cron: "10 5 * * 0", timezone: UTC}]
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: "aiter"
    entrypoint: flows.refresh.refresh
    parameters: {sources: ["aiter"]}
    schedules: [{cron: "20 5 * * *", timezone: UTC}]
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: "cudnn"
    entrypoint: flows.refresh.refresh
    parameters: {sources: ["cudnn"]}
    schedules: [{cron: "30 5 * * *", timezone: UTC}]
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: "kernelbench"
    entrypoint: flows.refresh.refresh
    parameters: {sources: ["kernelbench"]}
    schedules: [{cron: "50 5 * * *", timezone: UTC}]
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: "xla"
    entrypoint: flows.refresh.refresh
    parameters: {sources: ["xla"]}
    schedules: [{cron: "55 5 * * 0", timezone: UTC}]
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: "inferencex"
    entrypoint: flows.refresh.refresh
    parameters: {sources: ["inferencex"]}
    schedules: [{cron: "10 5 * * 0", timezone: UTC}]
    concurrency_limit: *one_at_a_time
    work_pool: *pool

  - name: "snapshot"
    entrypoint: flows.snapshot.snapshot
    schedules: [{cron: "0 6 * * *", timezone: UTC}]
    concurrency_limit: *one_at_a_time
    work_pool: *pool
