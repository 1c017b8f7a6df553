overlapse_library(tracer_stacks
  SOURCES call_stacks.cpp checked_memory.cpp core_waits.cpp cpu_quota.cpp inspection_${OVERLAPSE_SYSTEM}.cpp
          native_sampler.cpp python_layout.cpp python_lines.cpp python_reader.cpp sampler.cpp
          stack_probe_${OVERLAPSE_SYSTEM}.cpp stack_table.cpp unwinder_${OVERLAPSE_SYSTEM}.cpp
  PUBLIC overlapse::trace)
if(NOT WIN32)
  target_sources(overlapse_tracer_stacks PRIVATE
    frame_rules_linux.cpp stack_changes_linux.cpp stack_walker_linux.cpp task_files_linux.cpp tick_timer_linux.cpp)
endif()
