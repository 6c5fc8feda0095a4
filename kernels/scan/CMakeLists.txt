breakeven_workload(scan blelloch.cu cub.cu thrust.cu tuned.cu)
