# A user's rule needs only the planner, and so not the wait for the built-in rule's kernels.
breakeven_workload(heat_plan tuned/plan.cpp)
breakeven_workload(heat launch.cu shared.cu grid_sync.cu tuned.cu)
target_link_libraries(breakeven_heat PUBLIC breakeven_heat_plan breakeven_stencil_techniques)
