"""What utils/run_stages.sh calls: a workdir's memory, the forecast, and launching and watching jobs."""
