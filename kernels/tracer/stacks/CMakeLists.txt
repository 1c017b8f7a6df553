overlapse_library(tracer_stacks
  SOURCES call_stacks.cpp checked_memory.cpp inspection_${OVERLAPSE_SYSTEM}.cpp python_layout.cpp python_lines.cpp
          python_reader.cpp sampler.cpp stack_table.cpp unwinder_${OVERLAPSE_SYSTEM}.cpp
  PUBLIC overlapse::trace)
