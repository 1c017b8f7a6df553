overlapse_library(symbols
  SOURCES binary_${OVERLAPSE_SYSTEM}.cpp resolving.cpp tail_calls.cpp
  PUBLIC overlapse::trace)
if(WIN32)
  target_link_libraries(overlapse_symbols PRIVATE dbghelp)
else()
  find_library(DW_LIBRARY dw REQUIRED)
  find_library(ELF_LIBRARY elf REQUIRED)
  target_link_libraries(overlapse_symbols PRIVATE ${DW_LIBRARY} ${ELF_LIBRARY})
endif()
