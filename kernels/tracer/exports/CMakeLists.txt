# The runner loads the tracer at run time, so it needs only these declarations.
add_library(overlapse_tracer_exports INTERFACE)
