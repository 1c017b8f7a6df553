# The record blocks stand apart from the rest of storage/, because the tracer takes them into other
# people's processes.
overlapse_library(ovl
  SOURCES blocks.cpp columns.cpp record_reader.cpp record_writer.cpp table_reader.cpp time_order.cpp
  PUBLIC overlapse::trace
  PRIVATE ZLIB::ZLIB $<IF:$<TARGET_EXISTS:zstd::libzstd_shared>,zstd::libzstd_shared,zstd::libzstd_static>)
